"""Open3D's global registration, with its tutorial's settings: FPFH, RANSAC, and then ICP to planes.

It cannot estimate a scale from features, so each model is given the scan's length. The models' features are
made beforehand and not timed, as an index would hold them. It is given one object, without a table.
"""

import time
from functools import cache
from typing import Any

import numpy as np
import open3d as o3d
import trimesh

registration = o3d.pipelines.registration
o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
VOXEL = 1 / 40  # of a shape's length


def describe(points: np.ndarray) -> tuple[Any, Any, np.ndarray]:
    """A thinned cloud of unit length, its features, and the matrix that made it so."""
    centred = points - points.mean(0)
    length = np.ptp(centred @ np.linalg.svd(centred[::8], full_matrices=False)[2].T, axis=0).max()
    matrix = np.diag([1 / length] * 3 + [1])
    matrix[:3, 3] = -points.mean(0) / length
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(centred / length)).voxel_down_sample(VOXEL)
    cloud.estimate_normals(o3d.geometry.KDTreeSearchParamHybrid(2 * VOXEL, 30))
    outward = np.sign(np.sum(np.asarray(cloud.normals) * np.asarray(cloud.points), 1, keepdims=True))
    cloud.normals = o3d.utility.Vector3dVector(np.asarray(cloud.normals) * outward)
    features = registration.compute_fpfh_feature(cloud, o3d.geometry.KDTreeSearchParamHybrid(5 * VOXEL, 100))
    return cloud, features, matrix


@cache
def describe_model(path: str) -> tuple[Any, Any, np.ndarray]:
    return describe(np.asarray(trimesh.sample.sample_surface(trimesh.load_mesh(path), 30_000, seed=0)[0]))


def register(
    scan: tuple[Any, Any, np.ndarray], model: tuple[Any, Any, np.ndarray]
) -> tuple[np.ndarray, float]:
    """The pose that takes the model to the scan, and its fitness."""
    checks = [
        registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
        registration.CorrespondenceCheckerBasedOnDistance(1.5 * VOXEL),
    ]
    rough = registration.registration_ransac_based_on_feature_matching(
        scan[0],
        model[0],
        scan[1],
        model[1],
        True,
        1.5 * VOXEL,
        registration.TransformationEstimationPointToPoint(False),
        3,
        checks,
        registration.RANSACConvergenceCriteria(100_000, 0.999),
    )
    fine = registration.registration_icp(
        scan[0], model[0], VOXEL, rough.transformation, registration.TransformationEstimationPointToPlane()
    )
    return np.linalg.inv(fine.transformation @ scan[2]) @ model[2], fine.fitness


def rank(points: np.ndarray, matches: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], float]:
    """The matches by their fitness, with poses; and the seconds of CPU that it took."""
    o3d.utility.random.seed(0)
    models = [describe_model(match["path"]) for match in matches]
    start = time.process_time()
    scan = describe(points)
    ranked = []
    for match, model in zip(matches, models, strict=True):
        pose, fit = register(scan, model)
        ranked.append(match | {"pose": pose.tolist(), "fit": fit})
    return sorted(ranked, key=lambda match: -match["fit"]), time.process_time() - start
