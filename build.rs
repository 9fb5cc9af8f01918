//! Lets the tests of the real data files run when `ACDREAM_DAT_DIR` is set, and show as ignored
//! when it is not.

fn main() {
    println!("cargo::rerun-if-env-changed=ACDREAM_DAT_DIR");
    println!("cargo::rustc-check-cfg=cfg(retail_files)");
    if std::env::var_os("ACDREAM_DAT_DIR").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=retail_files");
    }
}
