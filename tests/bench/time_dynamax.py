"""Times an LDS iteration or the Kalman smoother in probml/dynamax. Prints JSON: the median seconds, and peak bytes.

Usage: time_dynamax.py WORKLOAD.npz iteration|smoother
"""
import json
import resource
import sys
import time

import jax
import numpy as np

jax.config.update("jax_enable_x64", True)
from dynamax.linear_gaussian_ssm import LinearGaussianSSM

path, work = sys.argv[1:]
data = np.load(path)
y = jax.numpy.asarray(data["y"].reshape(len(data["lengths"]), -1, data["y"].shape[1]))
model = LinearGaussianSSM(4, y.shape[2])
params, properties = model.initialize(jax.random.PRNGKey(0))


def iteration(params, y):
    statistics, _ = jax.vmap(lambda trial: model.e_step(params, trial))(y)
    return model.m_step(params, properties, statistics, None)[0]


def smoother(params, y):
    return model.smoother(params, y[0])


# Every run is from the same parameters, because its EM turns NaN on several trials.
run = jax.jit({"iteration": iteration, "smoother": smoother}[work])
seconds = []
for _ in range(11):
    began = time.perf_counter()
    jax.block_until_ready(run(params, y))
    seconds.append(time.perf_counter() - began)
median = np.median(seconds[1:])  # the first compiles
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps({"seconds": median, "bytes": unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}))
