package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.AppendedList;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operators of a loop's backward pass. A <em>tape</em> is a sequence with one {@link TapeEntry}
 * for each trip.
 */
public final class Tapes {
  /** Roughly what a tensor in a sequence costs beyond its elements. */
  private static final int TENSOR_OVERHEAD = 96;

  private Tapes() {}

  /** TapeAppend(tape, values…): the tape with one more entry, which holds the values. */
  public static Step append(Call call) {
    Buffer tape = call.tensorOrSequence(0);
    List<Buffer> values = new ArrayList<>();
    for (int i = 1; i < call.inputCount(); i++) {
      values.add(call.tensorOrSequence(i));
    }
    Buffer longer = call.lateOutput(0);
    RunContext context = call.context();
    return () -> {
      Tensor entry =
          TapeEntry.of(
              values.stream().map(Buffer::toValue).toList(),
              bytes -> context.charge(bytes + TENSOR_OVERHEAD));
      longer.assign(new TensorSequence(ElementType.UINT8, AppendedList.of(entries(tape), entry)));
    };
  }

  /** TapeRead(tape, trip): the values of one entry. */
  public static Operator read(NodeDefinition node) {
    int count = node.outputCount();
    return call -> {
      Buffer tape = call.tensorOrSequence(0);
      Buffer trip = InputChecks.scalar("trip", call.input(1));
      @Nullable Buffer[] outputs = call.lateOutputs(count);
      return () -> {
        List<Tensor> entries = entries(tape);
        List<Value> values =
            TapeEntry.values(
                entries.get(InputChecks.index(trip.longs()[0], entries.size())), count);
        for (int i = 0; i < count; i++) {
          Buffer output = outputs[i];
          if (output != null) {
            output.assign(values.get(i));
          }
        }
      };
    };
  }

  /**
   * TapeJoin(tape, X): for a tape of ScatterAdd's first two operands, each of them over all
   * entries, as a vector. The first has X's type.
   */
  public static Step join(Call call) {
    Buffer tape = call.tensorOrSequence(0);
    ElementType type = call.tensorOrSequence(1).type();
    Buffer allSlices = call.lateOutput(0);
    Buffer allPositions = call.lateOutput(1);
    return () -> {
      List<Tensor> slices = new ArrayList<>();
      List<Tensor> positions = new ArrayList<>();
      for (Tensor entry : entries(tape)) {
        List<Value> piece = TapeEntry.values(entry, 2);
        slices.addAll(TapeEntry.tensorsOf(piece.get(0)));
        positions.addAll(TapeEntry.tensorsOf(piece.get(1)));
      }
      concatenate(slices, type, allSlices);
      concatenate(positions, ElementType.DOUBLE, allPositions);
    };
  }

  private static List<Tensor> entries(Buffer tape) {
    if (tape.type() != ElementType.UINT8) {
      throw new InvalidDataException("the tape is " + tape + ", expected a sequence of uint8");
    }
    return tape.sequence().tensors();
  }

  /** A branch that was not taken gives an empty tensor, which may be of another type. */
  private static void concatenate(List<Tensor> parts, ElementType type, Buffer whole) {
    whole.resize(type, new int[] {Shapes.dimension(parts.stream().mapToLong(Tensor::size).sum())});
    int at = 0;
    for (Tensor part : parts) {
      System.arraycopy(
          DenseTensor.from(part.cast(type)).array(), 0, whole.array(), at, part.size());
      at += part.size();
    }
  }
}
