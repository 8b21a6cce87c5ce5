package ai.rondo.internal.portable;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;

/** A form for float16 or bfloat16 that computes in float and rounds once, as Rondo's kernels do. */
record WidenedForm(Form inFloat, ElementType half, int lengthsInput) implements Form {
  @Override
  public List<Wire> write(GraphBuilder builder, List<Wire> inputs) {
    Emitter ops = new Emitter(builder);
    List<Wire> wide = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      Wire input = inputs.get(i);
      wide.add(
          input.name().isEmpty() || i == lengthsInput ? input : ops.cast(input, ElementType.FLOAT));
    }
    return inFloat.write(builder, wide).stream().map(output -> ops.cast(output, half)).toList();
  }
}
