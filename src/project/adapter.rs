//! The adapters that `init --engine` writes, with what builds each.

/// The language of the user's engine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Rust,
    #[default]
    Csharp,
    Cpp,
}

/// Its paths start from the project's folder.
pub struct Adapter {
    /// It leaves out the stand-in, which like a real engine belongs to each revision.
    pub folder: &'static str,
    /// The file that the user fills in.
    pub main: &'static str,
    /// Each path, with its text.
    pub files: &'static [(&'static str, &'static str)],
    pub build: &'static [&'static str],
    pub run: &'static [&'static str],
    /// The workflow's steps that install what `build` needs.
    pub steps: &'static str,
}

/// A suffix keeps a `Cargo.toml` from making its folder another package, which would be left out
/// of this one.
macro_rules! files {
    ($language:literal in $home:literal: $($path:literal $(+ $suffix:literal)?),*) => {
        &[$((
            concat!($home, "/", $path),
            include_str!(concat!("../../tools/adapters/", $language, "/", $path $(, $suffix)?)),
        )),*]
    };
}

/// Not under `tools` or `crates`, where a workspace's `members` may have a glob that would take it.
const RUST: Adapter = Adapter {
    folder: "floodmark/adapter",
    main: "src/main.rs",
    files: files!("rust" in "floodmark":
        "adapter/.gitignore", "adapter/Cargo.toml" + ".in", "adapter/src/main.rs",
        "adapter/src/protocol.rs", "stand-in/land_cells.rs"),
    // The target folder is named, since the user's settings may put it anywhere.
    build: &[
        "cargo",
        "build",
        "--release",
        "--manifest-path=floodmark/adapter/Cargo.toml",
        "--target-dir=floodmark/adapter/target",
    ],
    run: &["floodmark/adapter/target/release/floodmark-adapter"],
    steps: "\
# The runner has rustup, which heeds your rust-toolchain.toml.
- run: rustup toolchain install || rustup default stable",
};

const CSHARP: Adapter = Adapter {
    folder: "tools/Adapter",
    main: "Program.cs",
    files: files!("csharp" in "tools":
        "Adapter/.gitignore", "Adapter/Adapter.csproj", "Adapter/Program.cs",
        "Adapter/Protocol.cs", "StandIn/LandCellEngine.cs"),
    build: &["dotnet", "build", "-c", "Release", "tools/Adapter"],
    run: &["dotnet", "tools/Adapter/bin/Release/Adapter.dll"],
    steps: "\
- uses: actions/setup-dotnet@v4
  with:
    dotnet-version: 10.x",
};

const CPP: Adapter = Adapter {
    folder: "tools/Adapter",
    main: "main.cpp",
    files: files!("cpp" in "tools":
        "Adapter/.gitignore", "Adapter/CMakeLists.txt", "Adapter/README.md", "Adapter/build.cmake",
        "Adapter/main.cpp", "Adapter/protocol.cpp", "Adapter/protocol.hpp",
        "StandIn/land_cells.hpp"),
    build: &["cmake", "-P", "tools/Adapter/build.cmake"],
    run: &["tools/Adapter/build/adapter"],
    steps: "- run: sudo apt-get update && sudo apt-get install -y g++ cmake nlohmann-json3-dev",
};

impl Language {
    pub fn adapter(self) -> &'static Adapter {
        match self {
            Self::Rust => &RUST,
            Self::Csharp => &CSHARP,
            Self::Cpp => &CPP,
        }
    }
}

impl Adapter {
    /// The `[engine]` of `floodmark.toml`.
    pub(super) fn settings(&self) -> String {
        let Self { folder, build, run, .. } = self;
        format!(
            "
# Your engine, which `check` and `accept` build and run. The commands run in this file's folder,
# with no shell.
[engine]
build = {build:?}
run = {run:?}
# Copied from the working tree for `git:REV` and `bisect`, so that older commits have the adapter.
overlay = [{folder:?}]
# One process takes many traces. Turn it off if the engine cannot forget one.
reuse = true
"
        )
    }
}
