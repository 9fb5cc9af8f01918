//! Input that is damaged, cut off or past a limit, and output that cannot be written.

mod cuts;
#[cfg(unix)]
mod limits;
mod mutations;
mod parsers;
mod seeds;
#[cfg(unix)]
mod writes;

/// Runs the binary after some shell commands that restrict it.
#[cfg(unix)]
fn restricted(
    project: &crate::support::project::Project,
    restrictions: &str,
    arguments: &str,
) -> std::process::Command {
    let mut shell = std::process::Command::new("sh");
    shell.arg("-c").arg(format!("ulimit -c 0; {restrictions}; exec \"$0\" {arguments}"));
    shell.arg(env!("CARGO_BIN_EXE_floodmark")).current_dir(project.path(""));
    shell
}
