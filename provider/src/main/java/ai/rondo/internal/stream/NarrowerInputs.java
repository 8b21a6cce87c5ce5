package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Lists narrower declarations of a model's inputs, under which time may be easier to follow. A
 * stream that relies on one declares it, and so refuses inputs that the analysis has not covered.
 */
final class NarrowerInputs {
  /** The usual ranks of a sequence: of features, of tokens or samples, and of images. */
  private static final List<Integer> RANKS = List.of(3, 2, 4);

  private NarrowerInputs() {}

  /** Takes the value at which time was lost under the model's own declarations. */
  static Set<List<ValueInfo>> of(Model folded, Environment environment, Term obstacle) {
    List<ValueInfo> declared = folded.graph().inputs();
    Set<List<ValueInfo>> choices = new LinkedHashSet<>();
    RANKS.forEach(
        rank -> choices.add(declared.stream().map(input -> ranked(input, rank)).toList()));
    Ports ports = Ports.ofFolded(folded, environment);
    List<Size> sizes = Objects.requireNonNullElse(obstacle.shape(), List.of());
    Stream.concat(Stream.of(Size.ONE), sizes.stream().filter(Size::isConstant))
        .forEach(
            rows ->
                choices.add(
                    declared.stream().map(input -> withRows(ports.of(input), rows)).toList()));
    choices.remove(declared);
    return choices;
  }

  /** Gives a rank to an input that declares none. */
  private static ValueInfo ranked(ValueInfo input, int rank) {
    return Inputs.declaredShape(input) == null
        ? Inputs.withShape(input, Collections.nCopies(rank, Dimension.of("")))
        : input;
  }

  /** Fixes an open batch, as a Reshape to {@code [1, -1, features]} takes for granted. */
  private static ValueInfo withRows(Port port, Size rows) {
    if (!port.isOpenBatch(port.batchAxis())) {
      return port.declared();
    }
    List<Dimension> shape = new ArrayList<>(port.dimensions());
    shape.set(port.batchAxis(), Dimension.of(rows.offset()));
    return Inputs.withShape(port.declared(), shape);
  }
}
