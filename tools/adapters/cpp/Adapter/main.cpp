// Connects your engine to floodmark. Engine in protocol.hpp says what each method must do.

#include "protocol.hpp"

// YOUR ENGINE: include it here, and link it in CMakeLists.txt.
#include "land_cells.hpp"

// Inside this namespace, the protocol's names win over your engine's. Write ::Name for yours.
namespace floodmark {

class Adapter : public Engine {
    // YOUR ENGINE: hold it here, and call it in each method.
    land_cells::World world;

public:
    // Add Shapes, Statics, Moves, Placements and Ticks as you reach them. Until then, their methods
    // are not called and may be left out.
    std::vector<Stage> stages() const override { return {Stage::Cells}; }

    void reset() override { world = {}; }

    void load(Id landblock) override { world.loaded.insert(landblock); }

    void unload(Id landblock) override { world.loaded.erase(landblock); }

    void spawn(const Spawn& spawn) override { world.points[spawn.id] = {0, {}, spawn.rotation, spawn.velocity, spawn.state}; }

    void position(const Pose& to) override { world.points.at(to.id).put(to.cell, to.origin, to.rotation); }

    void set_state(Id id, Id state) override { world.points.at(id).state = state; }

    void set_parts(Id, const std::vector<PartSwap>&) override {}

    void withdraw(Id id) override { world.points.at(id).withdraw(); }

    void despawn(Id id) override { world.points.erase(id); }

    // Cells

    std::vector<Id> cells(Id id) override { return world.cells(id); }

    // Shapes

    std::vector<Shape> shapes(Id) override { return {SphereShape{{0, 0, 0}, land_cells::radius}}; }

    // Statics

    std::vector<Static> statics(Id landblock) override {
        const auto post = land_cells::post(landblock);
        return {Static{post.model, post.origin, {}, {post.cell}}};
    }

    // Moves

    Moved step(const Move& move) override {
        auto& point = world.points.at(move.id);
        if (move.from) point.put(move.from->cell, move.from->origin, move.from->rotation);
        const bool ok = point.go(move.target, move.rotation);
        return {ok, point.cell, point.origin, point.rotation};
    }

    // Placements

    std::optional<Placed> place(const Pose& pose) override {
        position(pose);
        const auto& point = world.points.at(pose.id);
        return Placed{point.cell, point.origin};
    }

    // Ticks

    void set_velocity(Id id, Vec3 velocity, Vec3 /*omega*/) override { world.points.at(id).velocity = velocity; }

    void perform(const Motion&) override {}

    Ticked tick(const Tick& tick) override {
        auto& point = world.points.at(tick.id);
        point.drift(tick.dt);
        return {point.cell, point.origin, point.rotation, point.velocity, point.state};
    }
};

} // namespace floodmark

int main(int argc, char** argv) {
    return floodmark::serve(argc, argv, [](const std::string& /*world*/) {
        // YOUR ENGINE: open client_portal.dat and client_cell_1.dat in this folder.
        return std::make_unique<floodmark::Adapter>();
    });
}
