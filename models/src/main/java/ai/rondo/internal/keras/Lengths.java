package ai.rondo.internal.keras;

import ai.rondo.internal.graph.Names;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.tensor.Shapes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;

/**
 * Decides which axes of the model stay open. An input takes any number of steps, whatever Keras
 * declares, unless a layer needs the declared number, as Flatten does.
 */
final class Lengths {
  private final Names symbols = new Names();
  private final Set<String> fixed = new HashSet<>();

  /** For the length of an input that a layer merges with another's, the symbol of that other. */
  private final Map<String, String> merged = new HashMap<>();

  /** Returns an open axis of an input. */
  Dim ofInput(int declared) {
    String symbol = symbols.fresh("T");
    return new Dim(declared, symbol, Set.of(symbol));
  }

  /** Returns an axis whose size is a function of the sizes of others. */
  Dim derived(List<Dim> sources, ToLongFunction<long[]> function) {
    boolean known = sources.stream().allMatch(Dim::isKnown);
    int size =
        known
            ? Shapes.dimension(
                function.applyAsLong(sources.stream().mapToLong(Dim::size).toArray()))
            : Dim.UNKNOWN;
    if (sources.stream().noneMatch(Dim::isOpen)) {
      return Dim.of(size);
    }
    Set<String> lengths = new HashSet<>();
    sources.forEach(source -> lengths.addAll(source.lengths()));
    return new Dim(size, symbols.fresh("T_out"), lengths);
  }

  Dim derived(Dim source, LongUnaryOperator function) {
    return derived(List.of(source), sizes -> function.applyAsLong(sizes[0]));
  }

  /** Returns the size of an axis that a layer must know, and holds the inputs to it. */
  int fix(Config layer, Dim dim) {
    if (!dim.isKnown()) {
      throw layer.unsupported("it needs the size of an axis that the model leaves open");
    }
    fixed.addAll(dim.lengths());
    return dim.size();
  }

  /** Returns the axis that two are, which a layer needs to be equally long. */
  Dim same(Config layer, Dim a, Dim b) {
    if (a.isKnown() && b.isKnown() && a.size() != b.size()) {
      throw layer.invalid("its inputs have axes of the sizes " + a + " and " + b);
    }
    if (a.isOpen() != b.isOpen()) {
      fixed.addAll((a.isOpen() ? a : b).lengths());
      return a.isOpen() ? b : a;
    }
    if (isOfInput(a) && isOfInput(b) && !name(a).equals(name(b))) {
      merged.put(name(b), name(a));
    }
    return a.isKnown() ? a : b;
  }

  private static boolean isOfInput(Dim dim) {
    return dim.lengths().contains(dim.symbol());
  }

  /** Returns how the finished model declares an axis: by a number or a symbol. */
  String declare(Dim dim) {
    return dim.isKnown() && fixed.containsAll(dim.lengths()) ? dim.toString() : name(dim);
  }

  private String name(Dim dim) {
    String symbol = dim.symbol();
    while (merged.containsKey(symbol)) {
      symbol = merged.get(symbol);
    }
    return symbol;
  }
}
