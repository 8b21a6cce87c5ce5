package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Rectifier;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.FusedAttributes;
import org.jspecify.annotations.Nullable;

/**
 * An activation that a convolution or a product applies to its results while they are still in the
 * processor's cache. It gives the same bits as the operator of that name.
 */
public record Epilogue(Kind kind, float alpha, float beta) {
  /** Leaves the results as they are. */
  public static final Epilogue NONE = new Epilogue(Kind.NONE, 0, 0);

  enum Kind {
    NONE,
    CLIP,
    LEAKY_RELU,
    HARD_SIGMOID,
    HARD_SWISH,
    SIGMOID,
    TANH
  }

  /** Returns the activation that was fused into a node, if any was. */
  public static Epilogue of(Attributes attributes) {
    if (!attributes.has(FusedAttributes.ACTIVATION)) {
      return NONE;
    }
    String operator = attributes.getString(FusedAttributes.ACTIVATION);
    Kind kind =
        switch (operator) {
          case "Clip" -> Kind.CLIP;
          case "LeakyRelu" -> Kind.LEAKY_RELU;
          case "HardSigmoid" -> Kind.HARD_SIGMOID;
          case "HardSwish" -> Kind.HARD_SWISH;
          case "Sigmoid" -> Kind.SIGMOID;
          case "Tanh" -> Kind.TANH;
          default -> throw new IllegalArgumentException(operator + " cannot be fused");
        };
    return new Epilogue(
        kind,
        attributes.getFloat(FusedAttributes.ALPHA),
        attributes.getFloat(FusedAttributes.BETA));
  }

  public boolean isNone() {
    return kind == Kind.NONE;
  }

  /** Returns whether a larger result never has a smaller activation, even in the last bit. */
  public boolean keepsOrder() {
    return kind == Kind.CLIP || (kind == Kind.LEAKY_RELU && alpha > 0);
  }

  /** Returns the activation in the form that a matrix product applies by itself, if it has one. */
  public @Nullable Rectifier rectifier() {
    return switch (kind) {
      case CLIP -> new Rectifier(1, alpha, beta);
      case LEAKY_RELU -> new Rectifier(alpha, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY);
      default -> null;
    };
  }

  /** Replaces a run of results by their activations. */
  public void apply(ArrayKernels<Object> kernels, Object y, int at, int n) {
    switch (kind) {
      case NONE -> {}
      case CLIP -> kernels.clamp(alpha, beta, y, at, y, at, n);
      case LEAKY_RELU -> kernels.leak(alpha, y, at, y, at, n);
      case HARD_SIGMOID -> {
        kernels.affine(alpha, beta, y, at, y, at, n);
        kernels.clamp(0, 1, y, at, y, at, n);
      }
      case HARD_SWISH -> kernels.hardSwish(y, at, y, at, n);
      case SIGMOID -> kernels.sigmoid(y, at, y, at, n);
      case TANH -> kernels.tanh(y, at, y, at, n);
    }
  }
}
