"""Times an rSLDS in lindermanlab/ssm, with compile time left out. Prints JSON: seconds, and peak bytes.

Usage: time_ssm.py WORKLOAD.npz STATES LATENTS gaussian|poisson iteration|fit
An iteration is the mean of the first three. A fit is the start and 100 iterations.
"""
import json
import resource
import sys
import time
import warnings

import numpy as np
import ssm

warnings.simplefilter("ignore")
path, states, latents, emissions, work = sys.argv[1:]
data = np.load(path)
y = data["y"].astype(int) if emissions == "poisson" else data["y"]
trials = np.split(y, np.cumsum(data["lengths"])[:-1])


def fitted(some_trials, iterations):
    """The times at which it began, was ready to iterate, and ended each iteration."""
    np.random.seed(0)
    times = [time.perf_counter()]
    model = ssm.SLDS(y.shape[1], int(states), int(latents), transitions="recurrent",
                     dynamics="diagonal_gaussian", emissions=emissions, single_subspace=True)
    model.initialize(some_trials, num_init_iters=10, verbose=0)
    elbo = model._laplace_em_elbo  # called once before the iterations, and then at the end of each

    def timed(*args, **kwargs):
        value = elbo(*args, **kwargs)
        times.append(time.perf_counter())
        return value

    model._laplace_em_elbo = timed
    model.fit(some_trials, initialize=False, num_iters=iterations, verbose=0)
    return times


fitted(trials[:2], 1)  # compiles its kernels
times = fitted(trials, 3 if work == "iteration" else 100)
seconds = np.diff(times[1:]).mean() if work == "iteration" else times[-1] - times[0]
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps({"seconds": seconds, "bytes": unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}))
