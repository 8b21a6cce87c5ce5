package ai.rondo.internal.kernel;

/**
 * An activation that a product applies to its sums: a negative one is multiplied by {@code slope},
 * and then each is limited to [low, high]. That covers Relu, LeakyRelu and Clip. NaN propagates;
 * the limits themselves must not be NaN.
 */
public record Rectifier(float slope, float low, float high) {
  /** Returns the function of one sum. */
  public float of(float sum) {
    float sloped = sum < 0 ? slope * sum : sum;
    float raised = sloped <= low ? low : sloped;
    return raised > high ? high : raised;
  }
}
