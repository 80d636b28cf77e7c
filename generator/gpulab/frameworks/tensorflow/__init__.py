"""All that the generator knows of TensorFlow, beside catalog/tensorflow.yml."""
