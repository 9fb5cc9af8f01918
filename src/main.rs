fn main() -> std::process::ExitCode {
    floodmark::cli::main()
}
