package ai.rondo.internal.ops.quantized;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.DynamicRanges;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/** QuantizeLinear and DequantizeLinear, by tensor, axis or block, and DynamicQuantizeLinear. */
public final class LinearQuantization {
  /** What is done to consecutive elements that share a scale and a zero point. */
  @FunctionalInterface
  private interface Run {
    void apply(int at, int n, float scale, int zero);
  }

  private final long axis;
  private final long blockSize;
  private final @Nullable ElementType outputType;

  private LinearQuantization(Attributes attributes) {
    axis = attributes.getLong("axis", 1);
    blockSize = attributes.has("block_size") ? attributes.getSize("block_size", 0) : 0;
    outputType = typeOf(attributes, "output_dtype");
  }

  public static Operator quantize(NodeDefinition node) {
    LinearQuantization shared = new LinearQuantization(node.attributes());
    ElementType precision = typeOf(node.attributes(), "precision");
    // This attribute applies only to the 8-bit float types, which Rondo lacks.
    node.attributes().acceptWithoutEffect("saturate");
    return call -> shared.planQuantize(call, precision != null ? precision : call.input(1).type());
  }

  public static Operator dequantize(NodeDefinition node) {
    return new LinearQuantization(node.attributes())::planDequantize;
  }

  public static Operator dynamic(NodeDefinition node) {
    IntegerKernels kernels = node.backend().provider().integers();
    Levels levels = Levels.of(ElementType.UINT8);
    return call -> {
      Buffer x = call.input(0);
      Buffer y = call.output(0, ElementType.UINT8, x.shape());
      Buffer scale = call.output(1, ElementType.FLOAT);
      Buffer zero = call.output(2, ElementType.UINT8);
      DynamicRanges range = DynamicRanges.in(call.kernelScratch(), 1, 1);
      return () -> {
        kernels.widen(range.clear(), 1, x.size(), x.array(), 0, 0);
        levels.quantize(x.floats(), 0, 1, range.scale(0), range.zero(0), y, 0, x.size());
        scale.floats()[0] = range.scale(0);
        zero.bytes()[0] = (byte) range.zero(0);
      };
    };
  }

  private Step planQuantize(Call call, ElementType precision) {
    Buffer x = call.input(0);
    ElementType type =
        call.has(2) ? call.input(2).type() : outputType != null ? outputType : ElementType.UINT8;
    if (outputType != null && outputType != type) {
      throw new InvalidDataException(
          "output_dtype is " + outputType + ", expected the zero point's " + type);
    }
    Levels levels = Levels.of(type);
    Buffer y = call.output(0, type, x.shape());
    Buffer scratch = call.scratch(ElementType.FLOAT, x.size());
    return forEachRun(
        call,
        (at, n, scale, zero) -> {
          float[] quotients = scratch.floats();
          divide(x, scale, quotients, at, at + n);
          for (int i = at; Storage.isHalf(precision) && i < at + n; i++) {
            quotients[i] = Storage.round(precision, quotients[i]);
          }
          levels.roundRun(quotients, zero, y, at, n);
        });
  }

  /** In a loop of its own, the division is compiled to vector instructions. */
  private static void divide(Buffer x, float scale, float[] quotients, int first, int end) {
    if (x.array() instanceof float[] floats) {
      for (int i = first; i < end; i++) {
        quotients[i] = floats[i] / scale;
      }
    } else {
      for (int i = first; i < end; i++) {
        quotients[i] = (float) x.get(i) / scale;
      }
    }
  }

  private Step planDequantize(Call call) {
    Buffer x = call.input(0);
    ElementType type = outputType != null ? outputType : call.input(1).type();
    if (Storage.of(type) != Storage.FLOATS) {
      throw new InvalidDataException(
          "the result would be " + type + ", expected float, float16 or bfloat16");
    }
    Buffer y = call.output(0, type, x.shape());
    int mask = x.type() == ElementType.UINT8 ? 0xFF : -1;
    return forEachRun(
        call,
        (at, n, scale, zero) -> {
          float[] floats = y.floats();
          if (x.array() instanceof byte[] bytes) {
            for (int i = at; i < at + n; i++) {
              floats[i] = ((bytes[i] & mask) - zero) * scale;
            }
          } else {
            long[] longs = x.longs();
            for (int i = at; i < at + n; i++) {
              floats[i] = (float) (longs[i] - zero) * scale;
            }
          }
        });
  }

  /** Checks the scales and zero points against X, and returns the step that walks its runs. */
  private Step forEachRun(Call call, Run run) {
    Buffer x = call.input(0);
    Buffer scales = call.input(1);
    Buffer zeros = call.optionalInput(2);
    if (zeros != null && (zeros.size() != 1 || scales.size() != 1)) {
      InputChecks.shaped("the zero point", zeros, scales.shape());
    }
    Pace pace = new Pace(call);
    if (scales.size() == 1 && scales.rank() <= 1) {
      Pace.Block block =
          (first, end) ->
              run.apply(
                  first,
                  end - first,
                  (float) scales.get(0),
                  zeros == null ? 0 : (int) zeros.get(0));
      return () -> pace.inBlocks(x.size(), block);
    }
    int along = Shapes.axis(axis, x.rank());
    int length = x.dim(along);
    int inner = Shapes.size(x.shape(), along + 1, x.rank());
    int blocks = blockSize == 0 ? length : (int) ((length + blockSize - 1) / blockSize);
    InputChecks.shaped(
        "the scale",
        scales,
        blockSize == 0 ? new int[] {length} : Dimensions.with(x.shape(), along, blocks));
    int n = blockSize == 0 ? inner : 1;
    return () -> {
      for (int at = 0; at < x.size(); at += n) {
        int line = at / inner;
        int index =
            blockSize == 0
                ? line % length
                : (line / length * blocks + (int) (line % length / blockSize)) * inner + at % inner;
        run.apply(at, n, (float) scales.get(index), zeros == null ? 0 : (int) zeros.get(index));
        pace.advance(n);
      }
    };
  }

  private static @Nullable ElementType typeOf(Attributes attributes, String name) {
    long code = attributes.getLong(name, 0);
    return code == 0 ? null : InputChecks.elementType(name, code);
  }
}
