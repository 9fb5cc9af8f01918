//! What a client's own test would do: put a door in a doorway, and hold its own answers to retail's.

use floodmark::{
    CellId, ModelId, Move, ObjectId, Place, Reference, Rotation, Rules, Spawn, Vec3, World,
};

fn main() -> Result<(), floodmark::Error> {
    // `World::open` takes a folder with the game's data files, or a pack.
    let world = World::sample();
    let mut retail = Reference::new(&world, Rules::RETAIL);
    let (door, walker) = (ObjectId(0x8000_0001), ObjectId(0x5000_0001));
    let (room, doorway) = (CellId(0xA9B4_0101), CellId(0xA9B4_0102));

    let place = Place::new(doorway, [133.05, 5.5, 98.005]);
    let rotation = Rotation::facing(90.0, 0.0);
    retail.apply(Spawn { rotation, ..Spawn::new(door, ModelId(0x0200_00BA), Some(place)) })?;
    let my_cells = [room, doorway];
    assert_eq!(retail.cells(door), my_cells);

    let place = Place::new(room, [131.2, 5.5, 98.005]);
    retail.apply(Spawn { search: true, ..Spawn::new(walker, ModelId::HUMAN, Some(place)) })?;
    let moved = retail
        .apply(Move::new(walker, Vec3::new(135.0, 5.5, 98.005)))?
        .expect("a move has an answer");
    assert_eq!(moved.hit[..], [door]);
    println!(
        "The door has {} shape, and stops the walker at {}",
        retail.shapes(door).len(),
        moved.place.origin
    );
    Ok(())
}
