"""As on paper, with working, and with pyplot's own calls and loops."""

import math

import matplotlib.pyplot as plt


def density(z, mu, variance):
    return math.exp(-((z - mu) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)


def draw_density(mu, variance):
    zs = [mu + step / 10 * variance**0.5 for step in range(-40, 41)]
    plt.plot(zs, [density(z, mu, variance) for z in zs], "r--")
    plt.axvline(mu)
    plt.xlabel("value")
    plt.ylabel("p(z)")
    plt.show()


def draw_likelihood(ws, xs, ys, variance):
    plt.figure()
    plt.plot(ws, [math.prod(density(y, w * x, variance) for x, y in zip(xs, ys, strict=True)) for w in ws])
    plt.xlabel("weight")
    plt.ylabel("L(w)")


likelihood = "L(w) = (2πσ²)^(−n/2) exp(−‖y − Xw‖²/(2σ²))"
log_likelihood = """
log L = Σ log(1/√(2πσ²) exp(−(yᵢ − w·xᵢ)²/(2σ²)))
      = Σ [−½ log(2πσ²) − (yᵢ − w·xᵢ)²/(2σ²)]
"""
harmless = "a, c and e"
objective = "Σ (yᵢ − w·xᵢ)²"
gradient = "2Xᵀ(Xw − y)"
best_weights = """
2Xᵀ(Xw − y) = 0
XᵀXw = Xᵀy
ŵ = (XᵀX)⁻¹Xᵀy
"""
