"""As on paper, with working."""

maximised = "C"
independence = "(b)"
why_log = " d "
same_peak = "a, c and e"
noise = "a)"

run_likelihood = """
(1−θ) θ (1−θ)(1−θ) θ (1−θ)(1−θ)
= θ²(1−θ)⁵
"""

coin_slope = """
log L = ln(θ^h (1−θ)^t)
      = h ln θ + t ln(1−θ)
slope = h/θ − t/(1−θ)
      = (h − (h+t)θ) / (θ(1−θ))
"""

coin_estimate = """
h/θ − t/(1−θ) = 0
h(1−θ) = tθ
h = (h+t)θ
θ̂ = h/(h+t)
"""

log_density = """
ln(1/√(2πσ²)) + ln(e^(−(y−wx)²/(2σ²)))
= −½ ln(2π) − ln σ − ½((y−wx)/σ)²
"""

best_variance = """
−n/(2v) + RSS/(2v²) = 0
RSS = nv   # times 2v²
v = RSS/n
"""
