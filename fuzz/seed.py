"""Packs each fixture test file, with the files that it mentions, into fuzz/corpus/<language>/."""

from pathlib import Path

FUZZ = Path(__file__).resolve().parent
ALWAYS = {"Cargo", "__init__", "conftest", "go", "index", "lib", "mod", "package", "tsconfig"}


def shares_package(file: Path, first: Path) -> bool:
    return first.suffix == ".go" and file.parent == first.parent


def pack(project: Path, first: Path, files: list[Path]) -> bytes:
    text = first.read_bytes()
    reached = [
        file
        for file in files
        if file != first
        and (file.stem in ALWAYS or file.stem.encode() in text or shares_package(file, first))
    ]
    return b"".join(
        b"\f%s\n%s" % (file.relative_to(project).as_posix().encode(), file.read_bytes())
        for file in [first, *reached]
    )


def main() -> None:
    fixtures = FUZZ.parent / "fixtures"
    for project in [*fixtures.glob("flags/*/*"), *fixtures.glob("blind-spots/*/*")]:
        corpus = FUZZ / "corpus" / project.parent.name
        corpus.mkdir(parents=True, exist_ok=True)
        files = sorted(file for file in project.rglob("*") if file.is_file())
        for file in files:
            if b"want:" in file.read_bytes() or b"advise:" in file.read_bytes():
                name = "-".join(file.relative_to(fixtures).parts)
                (corpus / name).write_bytes(pack(project, file, files))


if __name__ == "__main__":
    main()
