package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.axes.Arithmetic;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Link.Window;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Role;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.Trace;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * When each value along time has which frames, in a model with strides or look-ahead. In a step, a
 * value holds exactly the frames that the step has made ready. So each has a {@link Clock}, and a
 * node that needs earlier frames, or must wait for a slower operand, has a {@link Reach}.
 */
final class Schedule {
  /**
   * How a node's operands reach it.
   *
   * @param clock that of the frames which all of its operands have
   * @param reaches by position, for the operands that may need a delay line
   */
  record Feed(Clock clock, Map<Integer, Reach> reaches) {}

  /** A number that is 0 for each length at which the whole sequence can pass through a node. */
  private record Condition(Term term, Size zero, String otherwise) {}

  final Cycle cycle;

  private final Trace trace;
  private final Size length;
  private final GraphIndex index;
  private final Map<Term, Clock> clocks = new LinkedHashMap<>();
  private final Map<Term, Feed> feeds = new LinkedHashMap<>();
  private final List<Condition> conditions = new ArrayList<>();

  /** Takes a trace without doubts, and throws if some count of frames cannot be followed. */
  Schedule(Axes axes, Trace trace, Size length, GraphIndex index) {
    this.trace = trace;
    this.length = length;
    this.index = index;
    try {
      axes.terms().forEach(this::visit);
      cycle = new Cycle(length, counts());
    } catch (ArithmeticException e) {
      throw Refusals.of(
          trace.firstUnsteady().node(),
          "the strides and delays from here on span more steps than Rondo can follow");
    }
    clocks.forEach(this::checkGrowth);
    feeds.forEach(this::checkDelayLines);
  }

  /** Returns the clock of a value that has frames. */
  Clock clock(Term term) {
    return Objects.requireNonNull(clocks.get(term));
  }

  /** Returns how frames reach the node of a value, or null if none do. */
  @Nullable Feed feed(Term term) {
    return feeds.get(term);
  }

  /** Returns how many frames a delay line must hold. */
  long capacity(Reach reach) {
    return Math.max(cycle.largest(reach.held()), 0);
  }

  /** Returns whether an operand already has just the frames that its node needs. */
  boolean isDirect(Reach reach) {
    return reach.window().equals(Window.NONE)
        && capacity(reach) == 0
        && reach.from().standIn() == reach.to().standIn();
  }

  /** Returns the clocks that a caller can see: those of outputs, and of what a summary covers. */
  Set<Clock> visibleClocks(List<Term> outputs) {
    Set<Clock> visible = new LinkedHashSet<>();
    outputs.stream().filter(clocks::containsKey).forEach(term -> visible.add(clock(term)));
    feeds.forEach(
        (term, feed) -> {
          if (trace.role(term) == Role.Plain.SUMMARY && term.isUsed()) {
            visible.add(feed.clock);
          }
        });
    return visible;
  }

  /** Throws if the model could not run on a whole sequence of so many steps. */
  void checkEnd(long steps) {
    Condition broken = broken(steps);
    if (broken != null) {
      throw cannotEnd(steps, broken.term.node().label() + " " + broken.otherwise);
    }
  }

  static InvalidDataException cannotEnd(long steps, String reason) {
    return new InvalidDataException(
        "the sequence cannot end after %s steps: %s; feed more steps first, or reset the stream"
            .formatted(steps, reason));
  }

  /**
   * Returns whether only whole groups of so many steps count. Steps that are left over at the end
   * must then change nothing, or else make a length that the model cannot take.
   */
  boolean countsOnlyGroupsOf(long group, List<Term> outputs) {
    for (long whole = 0;
        whole < cycle.start + group * cycle.period / Size.gcd(group, cycle.period) + group;
        whole += group) {
      for (long steps = whole + 1; steps < whole + group; steps++) {
        if (broken(steps) == null && !totals(steps, outputs).equals(totals(whole, outputs))) {
          return false;
        }
      }
    }
    return true;
  }

  private List<Long> totals(long steps, List<Term> outputs) {
    Map<Size, Long> known = new HashMap<>(Map.of(length, steps));
    return visibleClocks(outputs).stream()
        .map(clock -> Objects.requireNonNull(clock.total().compute(Arithmetic.LONGS, known)))
        .toList();
  }

  private @Nullable Condition broken(long steps) {
    Map<Size, Long> known = new HashMap<>(Map.of(length, steps));
    return conditions.stream()
        .filter(condition -> !Objects.equals(condition.zero.compute(Arithmetic.LONGS, known), 0L))
        .findFirst()
        .orElse(null);
  }

  private void visit(Term term) {
    Role role = trace.role(term);
    if (!(role instanceof Frames) && role != Role.Plain.SUMMARY) {
      return;
    }
    Map<Integer, Term> framed = new TreeMap<>();
    for (int i = 0; i < term.operandsByPosition().size(); i++) {
      if (clocks.containsKey(term.operandsByPosition().get(i))) {
        framed.put(i, term.operand(i));
      }
    }

    if (!framed.isEmpty()) {
      Clock result =
          framed.size() > 1 ? align(term, framed) : pass(term, framed.keySet().iterator().next());
      if (role instanceof Frames) {
        clocks.put(term, result);
      }
    } else if (role instanceof Frames frames) {
      Place place = frames.place();
      clocks.put(
          term,
          term.isComputed()
              ? Clock.of(term.size(place.axis()), length)
              : new Clock(length, length, 1).times(place.frames()));
    }
  }

  /** Operands that are ahead wait for the slowest. */
  private Clock align(Term term, Map<Integer, Term> framed) {
    Clock common = framed.values().stream().map(this::clock).reduce(Clock::meeting).orElseThrow();
    Map<Integer, Reach> reaches = new TreeMap<>();
    framed.forEach(
        (position, operand) -> {
          if (term.link(position, place(operand).axis()).effect() instanceof Window) {
            throw Refusals.of(term.node(), "it joins two sequences along time");
          }
          Clock own = clock(operand);
          reaches.put(position, new Reach(own, common, Window.NONE, true));
          require(term, own.total().minus(common.total()), "would get operands of unequal lengths");
        });
    feeds.put(term, new Feed(common, reaches));
    return common;
  }

  /** Takes the frames of a node's only operand that has any through the node. */
  private Clock pass(Term term, int position) {
    Term operand = term.operand(position);
    Clock clock = clock(operand);
    feeds.put(term, new Feed(clock, Map.of()));
    if (term.isRegrouped()) {
      return regroup(term, clock);
    }
    if (!(term.link(position, place(operand).axis()).effect() instanceof Window window)) {
      return clock;
    }

    Clock result = clock.through(window);
    Size size = operand.size(place(operand).axis());
    if (!window.after().isConstant() && size.followsFrom(length)) {
      // The amount was worked out from this size, which is negative where the total stops at 0.
      result = clock.through(window, size);
      Size frames = clock.total().max(result.total());
      require(term, clock.total().minus(size).min(frames), "would get too few frames");
    }
    boolean exact = Unpadded.of(term, place(operand).axis(), index) != null;
    feeds.put(term, new Feed(clock, Map.of(position, new Reach(clock, result, window, exact))));
    if (Description.of(term.node()).rule() == AxisRule.SLICE
        && term.operandsByPosition().size() > 2
        && trace.role(term.operand(2)) == Role.Plain.LENGTH) {
      Size end = clock.total().plus(window.after());
      Size fromBehind = end.times(-1).min(clock.total().plus(end));
      require(term, fromBehind.max(Size.ZERO), "would count its end from the other side");
    }
    return result;
  }

  /** A Reshape that makes m frames of every k is a window of k frames that moves k at a time. */
  private Clock regroup(Term term, Clock clock) {
    Size from = place(term.operand(0)).frameSize(term.operand(0));
    Size to = place(term).frameSize(term);
    long common = Math.max(Size.gcd(from.coefficient(), to.coefficient()), 1);
    long joined = to.coefficient() / common;
    long split = from.coefficient() / common;
    if (!from.times(joined).equals(to.times(split))) {
      throw Refusals.of(term.node(), "Rondo cannot tell how many frames it makes of each");
    }
    if (joined == 1) {
      return clock.times(split);
    }
    Window stack = Window.sliding(0, 0, joined, joined);
    Clock stacks = clock.through(stack);
    feeds.put(term, new Feed(clock, Map.of(0, new Reach(clock, stacks, stack, true))));
    require(
        term,
        clock.total().minus(stacks.total().times(joined)),
        "takes frames in groups of " + joined);
    return stacks.times(split);
  }

  private void require(Term term, Size zero, String otherwise) {
    if (!zero.is(0)) {
      conditions.add(new Condition(term, zero, otherwise));
    }
  }

  private Set<Size> counts() {
    Set<Size> counts = new LinkedHashSet<>();
    for (Term term : clocks.keySet()) {
      counts.addAll(List.of(clock(term).ready(), clock(term).total()));
    }
    for (Feed feed : feeds.values()) {
      counts.add(feed.clock.ready());
      for (Reach reach : feed.reaches.values()) {
        counts.addAll(List.of(reach.held(), reach.window().after()));
      }
    }
    return counts;
  }

  private void checkGrowth(Term term, Clock clock) {
    long growth = cycle.growth(clock.ready());
    if (growth <= 0
        || growth != cycle.growth(clock.total())
        || cycle.falls(clock.ready())
        || cycle.falls(clock.total())) {
      throw Refusals.of(term.node(), "its result does not grow frame by frame with the sequence");
    }
  }

  private void checkDelayLines(Term term, Feed feed) {
    feed.reaches.forEach(
        (position, reach) -> {
          if (cycle.growth(reach.held()) != 0 || cycle.growth(reach.window().after()) != 0) {
            throw Refusals.of(
                term.node(), "it would have to hold back ever more frames as the sequence grows");
          }
          if (!isDirect(reach) && term.isNested()) {
            throw Refusals.of(term.node(), "it needs past frames, and lies inside a subgraph");
          }
          if (!isDirect(reach) && !place(term.operand(position)).positionsPerFrame().is(1)) {
            throw Refusals.of(
                term.node(), "it needs past frames of a value whose rows and time share an axis");
          }
        });
  }

  private Place place(Term term) {
    return ((Frames) trace.role(term)).place();
  }
}
