"""Draws size against reading speed from the geometric means that lossless.py prints, given on standard input."""

import argparse
import sys
from pathlib import Path

import matplotlib.pyplot as plt


def read_means(text: str) -> dict[str, tuple[float, float]]:
    """Returns each codec's ratio and decoding speed through Python."""
    rows = [line.split() for line in text.rpartition("Geometric means")[2].splitlines() if line.startswith("Python")]
    return {" ".join(row[1:-3]): (float(row[-3]), float(row[-1])) for row in rows}


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("output", type=Path, help="such as docs/size-and-speed.svg")
    output = flags.parse_args().output

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gridpress"})
    figure, axes = plt.subplots(figsize=(7, 3.8), layout="constrained")
    for name, (ratio, speed) in read_means(sys.stdin.read()).items():
        colour = "#1f63a8" if name.startswith("gridpress") else "#666666"
        axes.scatter(speed, ratio, color=colour)
        rise = -14 if name.startswith("Blosc") else 7  # it lies next to pcodec
        axes.annotate(name, (speed, ratio), xytext=(0, rise), textcoords="offset points", ha="center", color=colour)
    axes.set(xscale="log", xlabel="decoding, MB/s on one thread", ylabel="compression ratio, bit-exact")
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.margins(0.13)
    axes.set_ylim(bottom=1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(output, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
