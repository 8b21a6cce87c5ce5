package ai.rondo.internal.ops.ml;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.tensor.ElementType;
import java.util.List;

/**
 * Y = (X − offset) · scale, in float. Each attribute has one value, or one for each feature along
 * the last axis.
 */
public final class Scaler implements Operator {
  private final float[] offset;
  private final float[] scale;

  public Scaler(NodeDefinition node) {
    Attributes attributes = node.attributes();
    offset = attributes.has("offset") ? attributes.getFloatArray("offset") : new float[] {0};
    scale = attributes.has("scale") ? attributes.getFloatArray("scale") : new float[] {1};
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    int features = x.rank() == 0 ? 1 : x.dim(x.rank() - 1);
    for (float[] values : List.of(offset, scale)) {
      if (values.length != 1 && values.length != features) {
        throw new InvalidDataException(
            "offset has %s values and scale %s, expected 1 or one for each of the %s features of %s"
                .formatted(offset.length, scale.length, features, x));
      }
    }
    Buffer y = call.output(0, ElementType.FLOAT, x.shape());
    call.flops(2L * x.size());
    int offsetStep = offset.length == 1 ? 0 : 1;
    int scaleStep = scale.length == 1 ? 0 : 1;
    return () -> {
      float[] out = y.floats();
      for (int row = 0; row < y.size(); row += features) {
        for (int i = 0; i < features; i++) {
          out[row + i] = (float) ((x.get(row + i) - offset[i * offsetStep]) * scale[i * scaleStep]);
        }
      }
    };
  }
}
