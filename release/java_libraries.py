"""Builds the reader's library for every platform, and puts it where java/pom.xml packs it into the jar."""

from platforms import PLATFORMS, ROOT, run


def main() -> None:
    for platform in PLATFORMS.values():
        installation = ROOT / "build" / "java-libraries" / platform.jna_folder
        run("cmake", "--install", platform.build(reader=True), "--prefix", installation)


if __name__ == "__main__":
    main()
