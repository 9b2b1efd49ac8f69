"""The library: one module a topic, each theorem an object that is proved when first asked.

>>> from symneuron.proofs import neuron
>>> neuron.sigmoid_derivative.status.value
'proved'
"""

# In the order of a course.
TOPICS = (
    "perceptron",
    "neuron",
    "descent",
    "and_gate",
    "rounding",
    "relu",
    "hats",
    "sawtooth",
    "softmax",
    "regression",
    "backprop",
)
