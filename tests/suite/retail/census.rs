//! The census and the containment test, against the figures of acdream's and OpenAC's tests.

use serde_json::{Value, json};

use crate::support::project::{Project, Run};

fn sweep(options: &str) -> Value {
    let project = Project::bare();
    let folder = std::env::var_os("ACDREAM_DAT_DIR").expect("it names the game's folder");
    let mut command = project.command(&format!("sweep --format json {options} --world"));
    Run::of(command.arg(std::path::absolute(folder).unwrap()), 0).json()
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn setups() {
    let report = sweep("");
    let census = json!({
        "setups": 5935, "with_cylsphere": 678, "sphere_only": 3605, "no_primitive": 1652,
        "with_bsp_part": 530, "bsp_parts": 973, "both": 172, "both_cylsphere": 73,
        "both_sphere": 99, "bsp_only": 358, "primitive_only": 4111, "nothing": 1294,
        "off_centre_parts": 376, "deepest_bsp_parts": 49, "deepest_bsp_setup": "0x02001A91",
        "over_10_bsp_parts": 7, "nonzero_sorting_spheres": 4154, "bsp_flag_disagreements": 0,
        "bsp_flag_disagreement_setups": [],
    });
    assert_eq!(report["census"], census);
    let extremes = &report["extremes"];
    let counts =
        ["most_cylspheres", "most_spheres", "bsp_gfx_objs", "offset_over_2_5_m", "offset_over_5_m"];
    assert_eq!(counts.map(|key| extremes[key].as_u64().unwrap()), [7, 5, 477, 118, 46]);
    let lengths = ["largest_offset", "largest_offset_radius"];
    assert_eq!(
        lengths.map(|key| format!("{:.3}", extremes[key].as_f64().unwrap())),
        ["20.762", "27.708"]
    );
    assert_eq!(extremes["largest_offset_gfx_obj"], "0x010036DD");
    assert_eq!(report["published"]["differing"], json!([]));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn containment() {
    let failures = |options| sweep(options)["containment"]["failures"].clone();
    assert_eq!(failures("--build acdream-4abd1b5e"), 412);
    assert_eq!(failures("--build acdream-4abd1b5e --scale 1.75"), 428);
    assert_eq!(failures("--build acdream-b52967de"), 0);
}
