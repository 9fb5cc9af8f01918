//! Totals over every record. Getting them at all shows that each record parses to its last byte.

use std::sync::LazyLock;

use crate::support::totals::Totals;

static TOTALS: LazyLock<Totals> = LazyLock::new(|| Totals::of(&super::archive()).unwrap());

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn gfx_objs() {
    let expected = [
        ("records", 15_318),
        ("flags 0x2", 10_546),
        ("flags 0x3", 641),
        ("flags 0xA", 3_514),
        ("flags 0xB", 617),
        ("surfaces", 33_655),
        ("vertices", 615_119),
        ("texture coordinates", 1_077_669),
        ("drawn polygons", 869_312),
        ("physics polygons", 115_159),
        ("vertex numbers", 3_130_393),
        ("front texture indices", 2_734_851),
        ("back texture indices", 36),
    ];
    TOTALS.assert("GfxObj", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn physics_trees() {
    let expected = [
        ("BPnN", 124_690),
        ("LEAF", 125_948),
        ("solid leaves", 60_380),
        ("polygon numbers", 115_158),
    ];
    TOTALS.assert("GfxObj physics tree", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn drawing_trees() {
    let expected = [
        ("BPIN", 151_134),
        ("BPnN", 131_281),
        ("BpIn", 106_788),
        ("BPOL", 106_620),
        ("LEAF", 84_948),
        ("BpIN", 59_608),
        ("BPIn", 22_129),
        ("PORT", 623),
        ("polygon numbers", 846_311),
        ("portal pairs", 910),
    ];
    TOTALS.assert("GfxObj drawing tree", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn setups() {
    let expected = [
        ("records", 5_935),
        ("parts", 22_960),
        ("placements", 19_466),
        ("hooks", 0),
        ("lights", 608),
        ("with a cylinder", 678),
        ("with spheres only", 3_605),
    ];
    TOTALS.assert("Setup", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn degrade_tables() {
    let expected = [
        ("records", 4_131),
        ("levels", 14_344),
        ("sum of ids", 171_435_610_537),
        ("sum of modes", 16_928),
    ];
    TOTALS.assert("degrade table", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn animations() {
    let expected = [
        ("records", 2_066),
        ("flags 0x0", 519),
        ("flags 0x1", 183),
        ("flags 0x2", 1_190),
        ("flags 0x3", 174),
        ("parts", 44_142),
        ("poses", 95_006),
        ("frames", 1_975_959),
        ("root frames", 9_878),
        ("bit sum", 6_050_853_782_724_954),
        ("hooks", 6_419),
        ("hook 1", 10),
        ("hook 2", 3_228),
        ("hook 3", 1_053),
        ("hook 5", 2),
        ("hook 6", 86),
        ("hook 7", 1_062),
        ("hook 13", 533),
        ("hook 15", 128),
        ("hook 17", 23),
        ("hook 19", 104),
        ("hook 20", 9),
        ("hook 21", 173),
        ("hook 22", 8),
    ];
    TOTALS.assert("Animation", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn physics_scripts() {
    let expected = [
        ("records", 4_248),
        ("hook 2", 626),
        ("hook 12", 122),
        ("hook 13", 10_743),
        ("hook 14", 1),
        ("hook 15", 15),
        ("hook 16", 2),
        ("hook 19", 354),
        ("hook 20", 10),
        ("hook 21", 368),
        ("hook 23", 11),
        ("hook 25", 1),
        ("hook 26", 15),
    ];
    TOTALS.assert("PhysicsScript", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn motion_tables() {
    let expected = [
        ("records", 436),
        ("style defaults", 1_287),
        ("cycles", 18_451),
        ("modifiers", 1_222),
        ("link groups", 14_481),
        ("linked motions", 42_537),
        ("clips", 79_162),
        ("velocities", 441),
        ("angular velocities", 1_843),
        ("bit sum", 117_832_409_979_700),
    ];
    TOTALS.assert("MotionTable", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn environments() {
    let expected = [
        ("records", 772),
        ("structures", 3_168),
        ("drawing trees", 3_165),
        ("vertices", 45_800),
        ("texture coordinates", 78_548),
        ("drawn polygons", 38_189),
        ("physics polygons", 30_726),
        ("portals", 7_997),
        ("cell nodes", 21_919),
        ("physics nodes", 47_894),
        ("drawing nodes", 16_643),
        ("LEAF", 25_531),
        ("PORT", 0),
        ("BPFL", 3_168),
        ("polygon numbers", 61_107),
        ("bit sum", 191_569_902_605_785),
    ];
    TOTALS.assert("Environment", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn scenes() {
    let expected = [("records", 179), ("objects", 1_167), ("bit sum", 4_959_599_954_196)];
    TOTALS.assert("Scene", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn land_blocks() {
    let expected = [
        ("records", 65_025),
        ("with info", 5_346),
        ("sum of heights", 121_748_928),
        ("sum of terrain words", 31_651_457_476),
    ];
    TOTALS.assert("LandBlock", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn land_block_infos() {
    let expected = [
        ("records", 5_346),
        ("cells", 729_888),
        ("objects", 42_942),
        ("buildings", 6_979),
        ("portals", 16_937),
        ("restrictions", 7_140),
    ];
    TOTALS.assert("LandBlockInfo", &expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn env_cells() {
    let expected = [
        ("records", 734_976),
        ("surfaces", 3_881_969),
        ("portals", 1_867_699),
        ("visible cells", 56_600_648),
        ("objects", 597_863),
        ("seen outside", 61_702),
        ("restricted", 103_766),
        ("bit sum", 3_350_201_757_555_273),
    ];
    TOTALS.assert("EnvCell", &expected);
}
