"""The node's images, built by buildah from the project's Dockerfile. Unchanged layers come from the cache."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from infra.local.install import CACHE

ROOT = Path(__file__).parents[3]
RELEASE_COMMIT = "be7d2c9"
RELEASE = CACHE / f"source-{RELEASE_COMMIT}"
"""The source of 0.1.0."""
LAYOUT = CACHE / "images"
"""Every image, as an OCI layout."""
REPOSITORY = "localhost/herdline"
PAUSE = "localhost/pause:1"

_BASE = "docker.io/library/python:3.11-slim-bookworm"
_AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt"
_RELEASE_MOUNTS = "RUN --mount=type=cache,target=/root/.cache --mount=target=/source"
_STORE = CACHE / "buildah"


def build() -> None:
    """The tags `release` (0.1.0), `current` (this tree) and `next` (this tree and one more layer)."""
    if not _exists(_BASE):
        _make_base()
    if not _exists(f"{REPOSITORY}:release"):
        _build_release()
    _build(f"{REPOSITORY}:current", ROOT, ROOT / "infra/Dockerfile")
    _extend(f"{REPOSITORY}:current", f"{REPOSITORY}:next", "COPY Dockerfile /usr/share/herdline/next")
    _extend(_BASE, PAUSE, 'ENTRYPOINT ["sleep", "infinity"]')
    for name in (PAUSE, *(f"{REPOSITORY}:{tag}" for tag in ("release", "current", "next"))):
        _export(name)
    _drop_unused_blobs()


def _buildah(*arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
    store = ["--root", _STORE, "--runroot", _STORE / "run", "--storage-driver", "overlay"]
    command = [str(part) for part in ("unshare", "--mount", "buildah", *store, *arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if check and done.returncode:
        raise SystemExit(f"buildah {arguments[0]} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done


def _exists(name: str) -> bool:
    return _buildah("inspect", "--type=image", name, check=False).returncode == 0


def _build(name: str, context: Path, dockerfile: Path) -> None:
    print(f"building {name}", flush=True)
    # A chroot needs no cgroup of its own.
    options = ["--layers", "--pull-never", "--isolation=chroot", f"--tag={name}", f"--file={dockerfile}"]
    _buildah("build", *options, context)


def _extend(base: str, name: str, instruction: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (dockerfile := Path(folder, "Dockerfile")).write_text(f"FROM {base}\n{instruction}\n")
        _build(name, Path(folder), dockerfile)


def _make_base() -> None:
    """A stand-in for Docker's Python image: Debian 12 with its own Python 3.11, trusting what this machine trusts."""
    with tempfile.TemporaryDirectory() as folder:
        root, include = Path(folder, "root"), "--include=python3,python3-pip,ca-certificates"
        command = ["unshare", "--mount", "debootstrap", "--variant=minbase", include, "bookworm", str(root)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        shutil.rmtree(root / "var/cache/apt/archives")
        (root / "usr/lib/python3.11/EXTERNALLY-MANAGED").unlink()
        shutil.copy(_AUTHORITIES, root / "etc/authorities.crt")
        environment = "ENV SSL_CERT_FILE=/etc/authorities.crt PIP_CERT=/etc/authorities.crt"
        path = "PATH=/usr/local/bin:/usr/sbin:/usr/bin"
        (dockerfile := Path(folder, "Dockerfile")).write_text(
            f"FROM scratch\nCOPY root /\n{environment} {path}\n"
        )
        _build(_BASE, Path(folder), dockerfile)


def _build_release() -> None:
    """0.1.0's own Dockerfile, less torch, which it took from PyTorch's index and needs only to train networks."""
    RELEASE.mkdir(exist_ok=True)
    archive = subprocess.run(["git", "archive", RELEASE_COMMIT], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    subprocess.run(["tar", "--extract", "--directory", RELEASE], input=archive.stdout, check=True)
    for name, old, new in (
        ("pyproject.toml", '    "torch>=2.9",\n', ""),
        # After a RUN with these mounts, Debian 12's buildah empties the image.
        ("infra/Dockerfile", _RELEASE_MOUNTS, "COPY . /source\nRUN export UV_NO_CACHE=1 &&"),
    ):
        (RELEASE / name).write_text((RELEASE / name).read_text().replace(old, new))
    _build(f"{REPOSITORY}:release", RELEASE, RELEASE / "infra/Dockerfile")


def _export(name: str) -> None:
    """buildah skips the layers that the layout has, but compresses the others, and then never knows them again.

    So large layers are put there first, uncompressed.
    """
    manifest = json.loads(_buildah("inspect", "--type=image", "--format={{.Manifest}}", name).stdout)
    large = [blob(layer["digest"]) for layer in manifest["layers"] if layer["size"] > 20e6]
    if missing := [path for path in large if not path.exists()]:
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            _buildah("push", "--quiet", "--disable-compression", name, f"dir:{folder}")
            for path in missing:
                path.parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path.name).rename(path)
    _buildah("push", "--quiet", name, f"oci:{LAYOUT}:{name}")


def blob(digest: str) -> Path:
    return LAYOUT / "blobs" / digest.replace(":", "/")


def _drop_unused_blobs() -> None:
    """A push leaves the image that had the name before in the layout, with no name."""
    index, used = json.loads((LAYOUT / "index.json").read_text()), set()
    index["manifests"] = [image for image in index["manifests"] if image.get("annotations")]
    (LAYOUT / "index.json").write_text(json.dumps(index))
    for image in index["manifests"]:
        manifest = json.loads(blob(image["digest"]).read_text())
        used |= {blob(part["digest"]) for part in (image, manifest["config"], *manifest["layers"])}
    for path in set(LAYOUT.glob("blobs/*/*")) - used:
        path.unlink()
