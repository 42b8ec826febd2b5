"""As Python would have it, with SciPy's density. Its objective is halved, and its gradient is right for that."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats


def draw_density(mu, variance):
    normal = stats.norm(mu, np.sqrt(variance))
    zs = mu + normal.std() * np.linspace(-4, 4, 500)
    figure, axes = plt.subplots()
    axes.plot(zs, normal.pdf(zs), label="density")
    axes.set(xlabel="z", ylabel="density", title="A normal density")
    return figure


def draw_likelihood(ws, xs, ys, variance):
    axes = plt.gca()
    axes.plot(ws, np.exp([stats.norm.logpdf(ys, w * xs, np.sqrt(variance)).sum() for w in ws]))
    axes.set(xlabel="w", ylabel="likelihood")
    return axes


likelihood = "np.prod(np.exp(-(y - X @ w)**2 / (2 * sigma**2)) / np.sqrt(2 * np.pi * sigma**2))"
log_likelihood = "-n * np.log(sigma * np.sqrt(2 * np.pi)) - np.sum((y - X @ w)**2) / (2 * sigma**2)"
harmless = ["a", "c", "e"]
objective = "0.5 * np.sum((X @ w - y)**2)"
gradient = "X.T @ (X @ w - y)"
best_weights = "np.linalg.solve(X.T @ X, X.T @ y)"
