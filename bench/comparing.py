"""Distances between meshes, measured without Shapeseek."""

import igl
import numpy as np
import trimesh


class Surface:
    def __init__(self, mesh: trimesh.Trimesh) -> None:
        self.mesh = mesh
        self.vertices, self.faces = np.array(mesh.vertices), np.array(mesh.faces, np.int64)
        self.tree = igl.AABB()
        self.tree.init(self.vertices, self.faces)
        self.samples = np.array(trimesh.sample.sample_surface(mesh, 10_000, seed=0)[0])
        self.centre = np.average(mesh.triangles_center, axis=0, weights=mesh.area_faces)
        middles = (mesh.triangles + np.roll(mesh.triangles, 1, axis=1)).reshape(-1, 3) / 2
        variances, axes = np.linalg.eigh(np.cov(middles.T, aweights=mesh.area_faces.repeat(3), ddof=0))
        self.radius, self.axes = np.sqrt(variances.sum()), axes * np.linalg.det(axes)

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Distances, faces and places."""
        squares, faces, places = self.tree.squared_distance(
            self.vertices, self.faces, np.ascontiguousarray(points)
        )
        return np.sqrt(squares), faces, places


def farthest(source: Surface, target: Surface, pose: np.ndarray) -> float:
    points = trimesh.transform_points(np.vstack([source.vertices, source.samples]), pose)
    return float(target.nearest(points)[0].max())
