"""Prints the mean wall time, in seconds, of an rSLDS iteration in lindermanlab/ssm.

Usage: time_ssm.py WORKLOAD.npz STATES gaussian|poisson
"""
import sys
import time
import warnings

import numpy as np
import ssm

ITERATIONS = 3

warnings.simplefilter("ignore")
path, states, emissions = sys.argv[1:]
data = np.load(path)
y = data["y"].astype(int) if emissions == "poisson" else data["y"]
trials = np.split(y, np.cumsum(data["lengths"])[:-1])


def fitted(some_trials, iterations, on_iteration):
    np.random.seed(0)
    model = ssm.SLDS(y.shape[1], int(states), 4, transitions="recurrent", dynamics="diagonal_gaussian",
                     emissions=emissions, single_subspace=True)
    model.initialize(some_trials, num_init_iters=10, verbose=0)
    elbo = model._laplace_em_elbo  # called once before the iterations, and then at the end of each

    def timed(*args, **kwargs):
        value = elbo(*args, **kwargs)
        on_iteration(time.perf_counter())
        return value

    model._laplace_em_elbo = timed
    model.fit(some_trials, initialize=False, num_iters=iterations, verbose=0)


fitted(trials[:2], 1, lambda _: None)  # compiles its kernels
ends = []
fitted(trials, ITERATIONS, ends.append)
print((ends[-1] - ends[0]) / ITERATIONS)
