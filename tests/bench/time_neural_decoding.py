"""Prints, as JSON, how the Kalman filter of KordingLab/Neural_Decoding does.

Usage: time_neural_decoding.py TRAINING TEST SPIKES KINEMATICS, with .npz or .mat files
"""
import json
import sys
import time

import numpy as np
from Neural_Decoding import KalmanFilterDecoder, get_R2
from scipy.io import loadmat

*paths, spikes, kinematics = sys.argv[1:]
files = [np.load(path) if path.endswith(".npz") else loadmat(path) for path in paths]


def centred(name):
    return [file[name] - files[0][name].mean(0) for file in files]


(z, z_test), (x, x_test) = centred(spikes), centred(kinematics)
decoder = KalmanFilterDecoder(C=1)
began = time.perf_counter()
decoder.fit(z, x)
fitted = time.perf_counter()
estimate = decoder.predict(z_test, x_test)  # it starts from the true first state
ended = time.perf_counter()
print(json.dumps({"fitSeconds": fitted - began, "predictSeconds": ended - fitted,
                  "meanR2": get_R2(x_test, estimate).mean()}))
