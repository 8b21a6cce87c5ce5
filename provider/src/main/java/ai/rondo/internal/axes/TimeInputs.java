package ai.rondo.internal.axes;

import ai.rondo.internal.graph.Recurrence;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where time lies in a model's inputs. Time is the axis along which its forward recurrent nodes
 * step or, if it has none, the open one along which it pads, slides or sums.
 *
 * @param places the place of time in each input that has it, as far as links lead there
 * @param steps the length of time at the first node that defines it
 * @param lengths the inputs that give {@code sequence_lens}
 */
public record TimeInputs(Map<String, Place> places, Size steps, Set<String> lengths) {
  /** A value that defines time, and its axis. */
  private record Seed(Term term, int axis) {
    Size size() {
      return term.size(axis);
    }
  }

  /**
   * Returns null if no node defines time.
   *
   * @param fromLast whether to count in the steps of the last such node, and not the first. Those
   *     are longer in a model that stacks frames between its layers.
   */
  public static @Nullable TimeInputs in(Axes axes, boolean fromLast) {
    List<Seed> seeds = seeds(axes);
    if (fromLast) {
      Collections.reverse(seeds);
    }
    if (seeds.isEmpty()) {
      return null;
    }
    Spread spread = spread(seeds);
    List<Term> inputs = axes.terms().stream().filter(term -> !term.isComputed()).toList();
    Map<String, Place> places = new LinkedHashMap<>();
    Set<Size> symbols = new HashSet<>();
    for (Term input : inputs) {
      Place place = spread.placeIn(input);
      if (place != null) {
        places.put(input.name(), place);
        if (input.soleAxis(input.size(place.axis())) >= 0) {
          symbols.add(input.size(place.axis()));
        }
      }
    }
    // An input that names a dimension as time is named is cut into chunks too, wherever it leads.
    for (Term input : inputs) {
      for (Size symbol : symbols) {
        if (input.soleAxis(symbol) >= 0) {
          places.putIfAbsent(input.name(), Place.of(input.soleAxis(symbol)));
        }
      }
    }
    Set<String> lengths =
        recurrentTerms(axes)
            .flatMap(term -> Stream.ofNullable(RowLengths.fedTo(term)))
            .map(Term::name)
            .collect(Collectors.toSet());
    places.keySet().removeAll(lengths);
    return new TimeInputs(places, seeds.get(0).size(), lengths);
  }

  /**
   * Returns the same inputs with time counted in the shortest steps that they all share, and not in
   * the stacks that a Reshape makes of those.
   */
  public TimeInputs unstacked() {
    long common = places.values().stream().mapToLong(Place::frames).reduce(0, Size::gcd);
    Map<String, Place> finer = new LinkedHashMap<>(places);
    finer.replaceAll(
        (name, place) ->
            new Place(
                place.axis(), place.outer(), Site.known(place.inner().over(Size.of(common)))));
    return new TimeInputs(finer, steps, lengths);
  }

  /** Returns where time lies in every value that links lead to. */
  public static Spread spread(Axes axes) {
    return spread(seeds(axes));
  }

  private static Spread spread(List<Seed> seeds) {
    Spread spread = new Spread();
    seeds.forEach(seed -> spread.from(seed.term, seed.axis));
    return spread;
  }

  /**
   * Returns where the batch of the nodes that define time lies in every value that links lead to.
   */
  public static Spread rows(Axes axes) {
    Spread spread = new Spread();
    for (Seed seed : seeds(axes)) {
      if (seed.term.shape != null && seed.term.shape.size() > 1) {
        spread.from(seed.term, seed.axis == 0 ? 1 : 0);
      }
    }
    return spread;
  }

  /** Returns the outputs of recurrent nodes whose input has a rank that fits. */
  public static Stream<Term> recurrentTerms(Axes axes) {
    return axes.terms().stream()
        .filter(
            term ->
                term.isComputed() && Recurrence.isRecurrent(term.node()) && term.shape() != null);
  }

  /** An earlier seed wins where two disagree, as an open axis does over the bands of a spectrum. */
  private static List<Seed> seeds(Axes axes) {
    List<Seed> seeds = new ArrayList<>(stepped(axes, true));
    seeds.sort(Comparator.comparing(seed -> seed.size().isConstant()));
    if (seeds.isEmpty()) {
      seeds.addAll(slidAlong(axes));
    }
    if (seeds.isEmpty()) {
      // A model that was exported for one frame still pads that frame's past.
      seeds.addAll(
          linked(
              axes,
              effect -> effect instanceof Link.Window w && w.before() > 0 && w.after().is(0)));
      seeds.removeIf(seed -> !seed.size().is(1));
    }
    seeds.addAll(stepped(axes, false));
    return seeds;
  }

  /**
   * Returns the open axes along which nodes pad, slide or sum. Causal padding tells which of them
   * is time. Without it, there is none if they differ, as an image's height and width do.
   */
  private static List<Seed> slidAlong(Axes axes) {
    List<Seed> causal =
        linked(
            axes,
            effect ->
                effect instanceof Link.Window w && w.before() > Math.max(w.after().offset(), 0));
    List<Seed> all =
        linked(axes, effect -> effect instanceof Link.Window || effect == Link.Plain.SUMS);
    causal.removeIf(seed -> seed.size().isConstant());
    all.removeIf(seed -> seed.size().isConstant());
    boolean oneAxis =
        all.stream().allMatch(seed -> seed.size().sharesSourceWith(all.get(0).size()));
    return causal.isEmpty() && !oneAxis
        ? List.of()
        : Stream.concat(causal.stream(), all.stream()).toList();
  }

  /** Returns the axes of the data on which some node has such an effect. */
  private static List<Seed> linked(Axes axes, Predicate<Link.Effect> wanted) {
    List<Seed> seeds = new ArrayList<>();
    for (Term term : axes.terms()) {
      for (Link link : term.links()) {
        if (wanted.test(link.effect()) && term.isData()) {
          seeds.add(new Seed(term.operand(link.operand()), link.from()));
        }
      }
    }
    return seeds;
  }

  private static List<Seed> stepped(Axes axes, boolean forward) {
    List<Seed> seeds = new ArrayList<>();
    for (Term term : axes.terms()) {
      for (Link link : term.links()) {
        if (link.effect() == Link.Plain.STEPS
            && forward == (Recurrence.isForward(term.node()) || ScanRule.isForward(term.node()))) {
          seeds.add(new Seed(term.operand(link.operand()), link.from()));
        }
      }
    }
    return seeds;
  }
}
