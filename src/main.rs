/// Snapshots and diffs make many small values. glibc's allocator takes nearly half of a sweep.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    floodmark::cli::main()
}
