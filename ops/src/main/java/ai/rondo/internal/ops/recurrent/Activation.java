package ai.rondo.internal.ops.recurrent;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.ops.elementwise.Curve;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * A gate's function, applied after its argument is clamped to ±{@code clip}.
 *
 * @param clip infinite for none
 */
record Activation(Curve curve, double alpha, double beta, double clip) {
  /** The most temporaries that {@link #of} takes. */
  static final int TEMPORARIES = 4;

  static final Activation SIGMOID = new Activation(Curve.SIGMOID, 0, 0, Double.POSITIVE_INFINITY);
  static final Activation TANH = new Activation(Curve.TANH, 0, 0, Double.POSITIVE_INFINITY);
  static final Activation IDENTITY = new Activation(Curve.AFFINE, 1, 0, Double.POSITIVE_INFINITY);

  /** Reads {@code activations} and the attributes that go with it, for all directions in turn. */
  static List<Activation> parse(Attributes attributes, int directions, Curve... defaults) {
    double clip = attributes.has("clip") ? attributes.getFloat("clip") : Double.POSITIVE_INFINITY;
    if (!(clip > 0)) {
      throw new InvalidModelException("clip is " + (float) clip + ", expected more than 0");
    }
    List<String> names = attributes.getStrings("activations");
    int count = directions * defaults.length;
    // RNN's schema lists two activations by default, even for one direction.
    boolean rnnDefault = count == 1 && names.size() == 2;
    if (!names.isEmpty() && names.size() != count && !rnnDefault) {
      throw new InvalidModelException(
          "activations is %s, expected %s for each of %s%s"
              .formatted(
                  names,
                  defaults.length,
                  directions,
                  directions == 1 ? " direction" : " directions"));
    }
    Iterator<Float> alphas = attributes.getFloats("activation_alpha").iterator();
    Iterator<Float> betas = attributes.getFloats("activation_beta").iterator();
    List<Activation> activations = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Curve curve = names.isEmpty() ? defaults[i % defaults.length] : Curve.named(names.get(i));
      double alpha =
          curve.parameters > 0 ? next(alphas, curve.alpha, curve, "activation_alpha") : 0;
      double beta = curve.parameters > 1 ? next(betas, curve.beta, curve, "activation_beta") : 0;
      activations.add(new Activation(curve, alpha, beta, clip));
    }
    return activations;
  }

  private static float next(Iterator<Float> values, float fallback, Curve curve, String attribute) {
    if (values.hasNext()) {
      return values.next();
    }
    if (Float.isNaN(fallback)) {
      throw new InvalidModelException(
          attribute + " has no value for " + curve + ", which has no default");
    }
    return fallback;
  }

  /** Returns whether this is a curve without parameters, and has no clip. */
  boolean isPlain(Curve plain) {
    return curve == plain && !isClipped();
  }

  Activation withoutClip() {
    return new Activation(curve, alpha, beta, Double.POSITIVE_INFINITY);
  }

  /** Returns the function of a vector. */
  int of(Vectors v, int sum) {
    int x = isClipped() ? v.clamp(-clip, sum, clip) : sum;
    return switch (curve) {
      case SIGMOID -> v.sigmoid(x);
      case TANH -> v.tanh(x);
      case RELU -> v.clamp(0, x, Double.POSITIVE_INFINITY);
      case AFFINE -> v.affine(alpha, x, beta);
      case SCALED_TANH -> v.affine(alpha, v.tanh(v.affine(beta, x, 0)), 0);
      case HARD_SIGMOID -> v.clamp(0, v.affine(alpha, x, beta), 1);
      default -> {
        int y = v.temporary();
        for (int j = 0; j < v.size; j++) {
          v.set(y, j, curve.value(v.get(x, j), alpha));
        }
        yield y;
      }
    };
  }

  /** Returns the gradient of {@code sum}, given {@code y = of(sum)}, whose gradient is a ⊙ b. */
  int gradient(Vectors v, int sum, int y, int a, int b) {
    if (!isClipped() && (curve == Curve.SIGMOID || curve == Curve.TANH)) {
      return v.timesSlope(a, b, y, curve == Curve.TANH ? -1 : 0);
    }
    int dy = v.times(a, b);
    if (!isClipped() && curve == Curve.AFFINE) {
      return v.affine(alpha, dy, 0);
    }
    int dSum = v.temporary();
    for (int j = 0; j < v.size; j++) {
      double x = v.get(sum, j);
      double slope = Math.abs(x) > clip ? 0 : curve.slope(x, v.get(y, j), alpha, beta);
      v.set(dSum, j, slope * v.get(dy, j));
    }
    return dSum;
  }

  private boolean isClipped() {
    return clip < Double.POSITIVE_INFINITY;
  }
}
