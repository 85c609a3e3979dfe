// Life, or Brian's Brain, on a torus by lifelib's upattern. Usage: upattern HEIGHT WIDTH STEPS
// Reads a byte a cell; writes the seconds spent stepping, as a double, then the final cells.
// TILE_HEIGHT is set when compiling: 16 selects the tile for any rule, with two planes.
#include <chrono>
#include <cstdio>

#include "upattern.h"

#if TILE_HEIGHT == 44 && !defined(__AVX512F__)
#error this tile needs AVX-512
#endif

#if TILE_HEIGHT == 16
constexpr int PLANES = 2;
using Torus = apg::upattern<apg::UTile<PLANES, PLANES>, 16>;
#else
constexpr int PLANES = 1;
using Torus = apg::upattern<apg::VTile<TILE_HEIGHT>, 28, TILE_HEIGHT>;
#endif

int main(int, char** argv) {
    const int height = std::stoi(argv[1]), width = std::stoi(argv[2]), steps = std::stoi(argv[3]);
    std::vector<uint8_t> cells(height * width);
    if (std::fread(cells.data(), 1, cells.size(), stdin) != cells.size()) return 1;

    std::vector<apg::bitworld> start(PLANES), end(PLANES);
    for (int i = 0; i < height * width; i++)
        if (cells[i]) start[cells[i] - 1].setcell(i % width, i / width, true);
    Torus torus(width, height);
    torus.insertPattern(start);

    const auto began = std::chrono::steady_clock::now();
    torus.advance(0, 0, steps);
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();

    torus.extractPattern(end);
    std::fill(cells.begin(), cells.end(), 0);
    for (int plane = 0; plane < PLANES; plane++)
        for (const auto& [x, y] : end[plane].getcells())
            cells[(y % height + height) % height * width + (x % width + width) % width] = plane + 1;
    std::fwrite(&seconds, sizeof seconds, 1, stdout);
    std::fwrite(cells.data(), 1, cells.size(), stdout);
}
