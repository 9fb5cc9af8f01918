// Stands in for your engine; delete it once the adapter calls yours. Every object is a point that
// nothing blocks or pulls down, listed in the land cell under it, or indoors in the cell that it
// was put in.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace land_cells {

using Id = std::uint32_t;
using Vec3 = std::array<float, 3>;
using Rotation = std::array<float, 4>;

constexpr float cell_side = 24;
constexpr int last_column = 2039;
constexpr float radius = 0.5f;

// The column of land cells that holds a coordinate, which is then in the frame of that column's landblock.
inline Id column_of(Id block, float& metres) {
    const int column = std::clamp(8 * int(block) + int(std::floor(metres / cell_side)), 0, last_column);
    metres -= float(column / 8 - int(block)) * 8 * cell_side;
    return Id(column);
}

struct Point {
    Id cell; // 0 while it is out of the world.
    Vec3 origin;
    Rotation rotation;
    Vec3 velocity;
    Id state;

    void put(Id in, Vec3 at, std::optional<Rotation> turned) {
        cell = in;
        origin = at;
        rotation = turned.value_or(rotation);
        if ((in & 0xFFFF) >= 0x100) return;
        const Id x = column_of(in >> 24, origin[0]), y = column_of(in >> 16 & 0xFF, origin[1]);
        cell = (x / 8 << 24) + (y / 8 << 16) + x % 8 * 8 + y % 8 + 1;
    }

    // False if it is out of the world.
    bool go(Vec3 target, std::optional<Rotation> turned) {
        if (cell != 0) put(cell, target, turned);
        return cell != 0;
    }

    void drift(float dt) { go({origin[0] + velocity[0] * dt, origin[1] + velocity[1] * dt, origin[2] + velocity[2] * dt}, {}); }

    void withdraw() {
        cell = 0;
        origin = {};
    }
};

struct World {
    std::map<Id, Point> points;
    std::set<Id> loaded;

    std::vector<Id> cells(Id id) const {
        const Id cell = points.at(id).cell;
        if (cell == 0 || !loaded.count(cell | 0xFFFF)) return {};
        return {cell};
    }
};

struct Post {
    Id model;
    Vec3 origin;
    Id cell;
};

// It reads no data files, so it makes up one static for a landblock.
inline Post post(Id landblock) { return {0x02000001, {12, 12, 0}, (landblock & 0xFFFF0000) | 1}; }

} // namespace land_cells
