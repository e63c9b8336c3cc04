"""Shapes from triangles, from mesh files and from the primitives of a marker."""

import os
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.errors import InputError
from ros_handpose.scene.shapes import BOX, GRID, SPHERE, Shape
from ros_handpose.scene.voxelize import mesh_grid

Size = tuple[float, float, float]

MOST_TRIANGLES = 2_000_000
LARGEST_MESH_FILE = 256 * 2**20
LARGEST_EXTENT = 1000.0


def triangle_shape(triangles: Array, size: Size = (1.0, 1.0, 1.0)) -> Shape:
    """The solid that (N, 3, 3) triangles enclose, once they are scaled by `size`."""
    grid = mesh_grid(_checked(np.asarray(triangles, float) * size))
    return Shape(GRID, np.array(size, float), grid, triangles=np.asarray(triangles, np.float32))


def resource_shape(resource: str, size: Size = (1.0, 1.0, 1.0)) -> Shape:
    """The solid in the mesh at a `file://` or `package://` address."""
    path = resolve_resource(resource)
    return _resource_shape(resource, size, path, _file_status(path).st_mtime_ns)


@lru_cache(maxsize=64)
def _resource_shape(resource: str, size: Size, path: Path, modified: int) -> Shape:
    grid = mesh_grid(_checked(load_triangles(path) * size))
    return Shape(GRID, np.array(size, float), grid, resource=resource)


@lru_cache(maxsize=256)
def primitive_shape(kind: int, size: Size) -> Shape:
    """A box, or a sphere or cylinder that may be stretched out of round."""
    if not all(0 < extent <= LARGEST_EXTENT for extent in size):
        raise InputError(f"an object's scale must be above 0 and at most {LARGEST_EXTENT:g} m")
    round_axes = size if kind == SPHERE else size[:2]
    if kind == BOX or max(round_axes) - min(round_axes) < 1e-4:
        return Shape(kind, np.array(size, float))
    from trimesh import creation

    unit = creation.icosphere(3, 0.5) if kind == SPHERE else creation.cylinder(0.5, 1.0, 48)
    return triangle_shape(unit.triangles, size)


def resolve_resource(resource: str) -> Path:
    scheme, _, rest = resource.partition("://")
    if scheme == "file":
        # Publishers differ on whether they escape the path.
        plain = Path(rest.removeprefix("localhost"))
        return plain if os.path.exists(plain) else Path(unquote(str(plain)))  # noqa: PTH110
    if scheme != "package":
        raise InputError(f"mesh {resource!r}: only file:// and package:// addresses are read")
    package, _, inside = unquote(rest).partition("/")
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if (share := Path(prefix, "share", package)).is_dir():
            return share / inside
    raise InputError(f"mesh {resource!r}: package {package!r} is not on AMENT_PREFIX_PATH")


def load_triangles(path: Path) -> Array:
    """The (N, 3, 3) triangles of any mesh file that trimesh reads."""
    import trimesh  # slow to import, and many scenes have no mesh

    if _file_status(path).st_size > LARGEST_MESH_FILE:
        raise InputError(f"mesh {path} is larger than {LARGEST_MESH_FILE // 2**20} MB")
    try:
        triangles = np.array(trimesh.load_mesh(path, process=False).triangles, float)
    except Exception as error:  # each of trimesh's parsers fails in its own way
        raise InputError(f"mesh {path} can't be read: {error}".splitlines()[0]) from error
    if not len(triangles):
        raise InputError(f"mesh {path} has no triangles")
    return triangles


def _file_status(path: Path) -> os.stat_result:
    try:
        if not path.is_file():
            raise InputError(f"mesh {path} is not a file that exists")
        return path.stat()
    except OSError as error:
        raise InputError(f"mesh {path} can't be read: {error.strerror}") from error


def _checked(triangles: Array) -> Array:
    if not 0 < len(triangles) <= MOST_TRIANGLES:
        raise InputError(f"a mesh must have 1 to {MOST_TRIANGLES} triangles, not {len(triangles)}")
    if not np.isfinite(triangles).all():
        raise InputError("a mesh has a vertex or a scale that is not finite")
    if not 0 < np.ptp(triangles, axis=(0, 1)).max() <= LARGEST_EXTENT:
        raise InputError(f"a mesh's extent must be above 0 and at most {LARGEST_EXTENT:g} m")
    return triangles
