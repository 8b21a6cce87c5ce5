package ai.rondo.models;

/** An element-wise function, as a layer of its own or inside an RNN or SRU. */
public enum Activation {
  /** The hyperbolic tangent. */
  TANH("Tanh"),
  /** The greater of x and 0. */
  RELU("Relu"),
  /** The logistic function. */
  SIGMOID("Sigmoid"),
  /** Leaves x as it is. */
  IDENTITY("Identity");

  private final String operator;

  Activation(String operator) {
    this.operator = operator;
  }

  String operator() {
    return operator;
  }
}
