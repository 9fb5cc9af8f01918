//! A world's hashes depend on its records, and not on how its files store them.

use floodmark_physics::dat::Archive;
use floodmark_physics::event::Content;
use floodmark_physics::world::World;

use crate::support::shared;

#[test]
#[ignore = "needs ../shared"]
fn the_respelled_world_has_the_same_hashes() {
    let hashes = |folder: &str| {
        let world = World::new(Archive::open(&shared(folder)).unwrap());
        let models = world.setup_ids().unwrap().into_iter().map(Content::Model);
        let landblocks = world.landblock_ids().unwrap().into_iter().map(Content::Landblock);
        Vec::from_iter(models.chain(landblocks).map(|content| world.hash(content).unwrap()))
    };
    let plain = hashes("worlds/small");
    assert!(plain.len() > 9 && plain == hashes("worlds/small/respelled"));
}
