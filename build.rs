//! What the build depends on besides its sources.

fn main() {
    // `init --sample` embeds the corpus, so a file added to it must cause a rebuild.
    println!("cargo::rerun-if-changed=traces");
    println!("cargo::rerun-if-changed=snapshots");

    // The tests of the real data files run when this is set, and show as ignored when it is not.
    println!("cargo::rerun-if-env-changed=ACDREAM_DAT_DIR");
    println!("cargo::rustc-check-cfg=cfg(retail_files)");
    if std::env::var_os("ACDREAM_DAT_DIR").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=retail_files");
    }
}
