// An engine that prints every field that it is given, and fills every field of its answers. It must
// print what Fields.cs does.

#include <iostream>
#include <sstream>

#include "protocol.hpp"

namespace floodmark {

template <class... T> std::string words(const T&... values);

template <class T> std::string word(const T& value) {
    std::ostringstream text;
    text << value;
    return text.str();
}
std::string word(const Vec3& v) { return words(v[0], v[1], v[2]); }
std::string word(const Rotation& q) { return words(q[0], q[1], q[2], q[3]); }
std::string word(const Traits& t) { return words(t.creature, t.player, t.pk, t.pk_lite, t.impenetrable, t.bypass, t.barred, t.as_sent); }
std::string word(const PartSwap& p) { return words(p.index, p.model); }
std::string word(const SphereShape& s) { return words(s.origin, s.radius); }
std::string word(const Body& b) { return words(b.spheres, b.step_up, b.step_down); }
std::string word(const Contact& c) { return words(c.normal, c.d, c.cell, c.water); }
std::string word(const Start& s) { return words(s.cell, s.origin, s.rotation, s.contact, s.on_walkable, s.sliding, s.stall); }
std::string word(const Pose& p) { return words(p.id, p.cell, p.origin, p.rotation, p.placement); }
template <class T> std::string word(const std::optional<T>& value) { return value ? word(*value) : "-"; }
template <class T> std::string word(const std::vector<T>& list) {
    std::string text;
    for (const T& one : list) text += (text.empty() ? "" : " ") + word(one);
    return '[' + text + ']';
}

template <class... T> std::string words(const T&... values) { return ((' ' + word(values)) + ...).substr(1); }

template <class... T> void say(const T&... values) { std::cout << words(values...) << '\n'; }

const Contact ground{{1, 2, 3}, 4, 5, true};

struct Fields : Engine {
    std::vector<Stage> stages() const override { return {Stage::Shapes, Stage::Moves, Stage::Placements, Stage::Ticks}; }
    void reset() override {}
    void load(Id) override {}
    void unload(Id) override {}
    void withdraw(Id) override {}
    void mark(const std::string& name) override { say("mark", name); }
    void position(const Pose& to) override { say("position", to); }
    void set_state(Id id, Id state) override { say("state", id, state); }
    void set_parts(Id id, const std::vector<PartSwap>& parts) override { say("parts", id, parts); }
    void despawn(Id id) override { say("despawn", id); }
    void set_velocity(Id id, Vec3 velocity, Vec3 omega) override { say("velocity", id, velocity, omega); }
    void perform(const Motion& m) override { say("motion", m.id, m.command, m.style, m.speed); }

    void spawn(const Spawn& s) override {
        say("spawn", s.id, s.setup, s.rotation, s.scale, s.state, s.motion_table, s.placement, s.parts, "'" + s.name + "'", s.traits,
            s.velocity, s.omega, s.friction, s.elasticity, s.motion);
    }

    std::vector<Shape> shapes(Id id) override {
        if (id != 1) return {};
        return {SphereShape{{1, 2, 3}, 4}, CylinderShape{{1, 2, 3}, 4, 5}, BspShape{1, {2, 3, 4}, {5, 6, 7, 8}, 9, 10, {11, 12, 13}}};
    }

    Moved step(const Move& m) override {
        say("move", m.id, m.target, m.velocity, m.rotation, m.aim, m.body, m.from, m.derived);
        if (!m.derived) return {false, 1, {2, 3, 4}};
        return {true, 1, {2, 3, 4}, {5, 6, 7, 8}, ground, Vec3{9, 10, 11}, Vec3{12, 13, 14}, {15, 16}};
    }

    std::optional<Placed> place(const Pose& pose) override {
        say("place", pose);
        if (pose.id != 1) return {};
        return Placed{1, {2, 3, 4}, ground};
    }

    Ticked tick(const Tick& t) override {
        say("tick", t.id, t.dt, t.derived);
        return {1, {2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11}, 12, ground, Vec3{13, 14, 15}, {16}};
    }
};

} // namespace floodmark

int main(int argc, char** argv) {
    return floodmark::serve(argc, argv, [](const std::string&) { return std::make_unique<floodmark::Fields>(); });
}
