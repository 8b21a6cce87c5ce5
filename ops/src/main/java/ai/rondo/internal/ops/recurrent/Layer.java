package ai.rondo.internal.ops.recurrent;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.tensor.Tensor;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A recurrent node's attributes, which its forward and gradient operators share. */
final class Layer {
  final Kind kind;
  final Backend backend;
  final int directions;

  /** Whether {@code layout} is 1, which puts the batch axis first in every tensor. */
  final boolean batchFirst;

  /** The {@code hidden_size} attribute, or {@link Sizes#UNKNOWN}. */
  final int declaredHidden;

  /** The {@code proj_size} attribute, or {@link Sizes#UNKNOWN} if there is no projection. */
  final int projectedSize;

  /**
   * Whether W and R are bytes, with their last two axes swapped. Their products quantise all rows
   * of a step together, so the rows cannot be split among tracks, and in the reverse direction they
   * all start at the same step, whatever their lengths.
   */
  final boolean quantized;

  final Cell.Factory cells;
  private final boolean reverse;

  /** Parses the attributes, and checks the shapes of the inputs that are known at load. */
  Layer(Kind kind, NodeDefinition node, boolean quantized) {
    Attributes attributes = node.attributes();
    String direction = attributes.getChoice("direction", "forward", "reverse", "bidirectional");
    this.kind = kind;
    this.quantized = quantized;
    backend = node.backend();
    directions = direction.equals("bidirectional") ? 2 : 1;
    reverse = direction.equals("reverse");
    batchFirst = attributes.getFlag("layout");
    declaredHidden = size(attributes, "hidden_size");
    projectedSize = size(attributes, "proj_size");
    cells = kind.parseCell(attributes, directions);
    checkConstants(node);
  }

  /** Returns whether a direction walks from the last step to the first. */
  boolean isReversed(int direction) {
    return reverse || direction == 1;
  }

  private static int size(Attributes attributes, String name) {
    return attributes.has(name) ? attributes.getSize(name, 1) : Sizes.UNKNOWN;
  }

  private void checkConstants(NodeDefinition node) {
    Map<Input, Buffer> constants = new EnumMap<>(Input.class);
    List<Input> inputs = kind.inputs();
    for (int i = 0; i < inputs.size(); i++) {
      Tensor constant = node.has(i) ? node.constant(i) : null;
      if (constant != null) {
        constants.put(inputs.get(i), Buffer.over(constant));
      }
    }
    try {
      new Sizes(this, constants).check();
    } catch (InvalidDataException e) {
      throw new InvalidModelException(String.valueOf(e.getMessage()), e);
    }
  }
}
