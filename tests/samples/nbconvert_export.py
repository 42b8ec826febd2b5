#!/usr/bin/env python
# coding: utf-8

# # Maximum likelihood for a coin

# In[1]:


get_ipython().run_line_magic('pylab', 'inline')
get_ipython().system('pip install seaborn')
listing = get_ipython().getoutput('ls')


# In[7]:


def parse_flips(text):
    return array([letter == "H" for letter in text]).astype(int)


# In[3]:


get_ipython().run_cell_magic('time', '', 'def likelihood(theta, flips):\n    return prod(where(flips, theta, 1 - theta))\n')


# In[ ]:


def log_likelihood(theta, flips):
    return sum(log(where(flips, theta, 1 - theta)))


def gradient(theta, flips):
    return sum(flips / theta - (1 - flips) / (1 - theta))


def second_derivative(theta, flips):
    return -sum(flips / theta**2 + (1 - flips) / (1 - theta) ** 2)


mle = lambda flips: mean(flips)


# In[12]:


def gradient_ascent(flips, theta0, step_size, n_steps):
    path = [theta0]
    while len(path) <= n_steps:
        path.append(path[-1] + step_size * gradient(path[-1], flips))
    return path[-1]


plot([gradient_ascent(parse_flips("HTHHT"), 0.1, 1e-9, n) for n in range(10**6)])


# In[13]:


get_ipython().run_line_magic('time', 'theta_hat_five = mle(parse_flips("HTHHT"))')
theta_hat_fifty = 0.58
