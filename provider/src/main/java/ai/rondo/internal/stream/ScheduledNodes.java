package ai.rondo.internal.stream;

import static ai.rondo.internal.axes.Arithmetic.Operation.MAX;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.Role;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.Trace;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.stream.Schedule.Feed;
import ai.rondo.internal.stream.StateWriter.Use;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the nodes of a model that has a {@link Schedule}. Each operand that needs one gets a
 * {@link DelayLine}, the K-th of which is {@code state_past_K}.
 */
final class ScheduledNodes {
  private final StateWriter out;
  private final Schedule schedule;
  private final Trace trace;
  private final Tally tally;
  private final ChunkSizes sizes;

  /** By name: the values that the nodes must read in place of the model's own. */
  final Map<String, String> replaced = new HashMap<>();

  /** The results of the Concat nodes that put a pair's cache in front of the frames. */
  private final Set<String> caches = new HashSet<>();

  ScheduledNodes(StateWriter out, Schedule schedule) {
    this.out = out;
    this.schedule = schedule;
    trace = out.timeline.trace;
    tally = new Tally(out);
    sizes = new ChunkSizes(out, schedule, tally);
    for (Term term : out.timeline.axes.terms()) {
      if (term.isNested() && (ChunkSizes.cancelsLength(term, trace) || takesSizes(term))) {
        throw Refusals.of(
            term.node(), "it needs the length of a chunk, and lies inside a subgraph");
      }
      if (!term.isComputed() && trace.role(term) instanceof Frames frames) {
        Wire input = out.graph().wire(term.name());
        replaced.put(
            term.name(), out.ifNotEmpty(input, input, out.standIn(term, frames.place())).name());
      }
    }
  }

  /**
   * Gives a node the frames and sizes for a step, given one of its results. Returns the node that
   * is still to be added, or null if it has been added here.
   */
  @Nullable Node prepare(Node written, Term result) {
    if (ChunkSizes.cancelsLength(result, trace)) {
      out.define(written.output(0), sizes.whole(result));
      return null;
    }
    Node node = written;
    Feed feed = schedule.feed(result);
    if (feed == null) {
      out.active =
          trace.role(result) instanceof Frames ? tally.active(schedule.clock(result)) : null;
      return takesSizes(result) ? sizes.corrected(node, result) : node;
    }

    out.active = tally.active(feed.clock());
    for (Link link : result.links()) {
      if (link.effect() == Link.Plain.LAST
          && trace.role(result.operand(link.operand())) instanceof Frames frames
          && frames.place().axis() == link.from()) {
        node =
            StateWriter.reading(
                node, 0, lastFrame(Sequence.of(out, node, result, 0), feed.clock()));
      }
    }
    for (Map.Entry<Integer, Reach> operand : feed.reaches().entrySet()) {
      Reach reach = operand.getValue();
      if (schedule.isDirect(reach)) {
        continue;
      }
      Sequence x = Sequence.of(out, node, result, operand.getKey());
      Node fed = StateWriter.reading(node, operand.getKey(), read(x, operand.getKey(), reach));
      if (!reach.exact()) {
        int along = result.link(operand.getKey(), x.axis()).to();
        addAndTrim(node, sizes.corrected(fed, result), x, reach, operand.getKey(), along);
        return null;
      }
      Map<String, Attribute> unpadded =
          result.link(operand.getKey(), x.axis()).effect() instanceof Link.Window
              ? Unpadded.of(result, x.axis(), out.index)
              : null;
      node = unpadded == null ? fed : withAttributes(fed, unpadded);
    }
    return sizes.corrected(node, result);
  }

  /** Returns an output with only its real frames. */
  Wire output(Term term, int axis) {
    if (out.use == Use.IDLE) {
      List<Wire> shape = new ArrayList<>();
      for (Size size : Objects.requireNonNull(term.shape())) {
        shape.add(
            shape.size() == axis
                ? tally.constant(0)
                : Objects.requireNonNull(tally.fromInputs(size)));
      }
      return out.zeros(
          Objects.requireNonNull(out.index.elementType(term.name())), shape.size(), shape);
    }
    return tally.real(
        out.graph().wire(replaced.getOrDefault(term.name(), term.name())),
        axis,
        schedule.clock(term));
  }

  /**
   * Refuses a node that makes a pair's next state from frames, other than from those of a cache.
   */
  void checkUnanalysed(Node node) {
    for (String name : Graphs.reads(node)) {
      Term read = out.timeline.axes.find(name);
      if (read != null && trace.role(read) instanceof Frames && !caches.contains(name)) {
        throw Refusals.of(
            node, "it makes a state from frames that a stride or look-ahead holds back");
      }
    }
  }

  private boolean takesSizes(Term term) {
    return (trace.role(term) instanceof Frames || trace.role(term) == Role.Plain.SUMMARY)
        && ChunkSizes.readsLength(term, trace);
  }

  /** Returns the frames that a node reads in a step; made-up ones if it has no result ready. */
  private Wire read(Sequence x, int position, Reach reach) {
    long capacity = schedule.capacity(reach);
    Wire count = tally.frames(reach.from());
    Wire available = count.add(tally.constant(capacity));
    Wire active = tally.active(reach.to());
    Wire from = active.mul(tally.constant(capacity).sub(tally.before(reach.held())));
    Wire least = tally.constant(reach.least());
    Wire to =
        reach.exact()
            ? from.add(least)
                .add(
                    tally
                        .frames(reach.to())
                        .sub(active)
                        .mul(tally.constant(reach.window().stride())))
            : least.add(active.mul(available.add(tally.constant(reach.cut())).sub(least)));

    Wire frames = tally.real(x.wire(), x.axis(), reach.from());
    Wire padding = x.zeros(out, tally.apply(MAX, to.sub(available), tally.constant(0)));
    Wire joined =
        capacity == 0
            ? out.concat(x.axis(), frames, padding)
            : new DelayLine(
                    out, "state_past_" + out.next("past"), HiddenState.held(position), x, capacity)
                .push(frames, count, padding);
    return out.slice(joined, x.axis(), from, to);
  }

  /**
   * Adds a node that does its own padding, and keeps only the results that are new and ready.
   *
   * @param along the result's time axis
   */
  private void addAndTrim(Node node, Node fed, Sequence x, Reach reach, int position, int along) {
    String name = node.output(0);
    Wire all =
        out.graph().add(fed.withOutputs(List.of(out.graph().freshName(node.opType())))).get(0);
    Wire from = tally.active(reach.to()).mul(tally.before(reach.spoilt()));
    Wire ready = out.slice(all, along, from, from.add(tally.length(reach.to())));
    if (out.timeline.pairs.covers(out.owner)) {
      // The model takes a pair's next state from this value, so it must stay as it was written.
      out.graph()
          .add(StateWriter.reading(node, position, tally.real(x.wire(), x.axis(), reach.from())));
      replaced.put(name, ready.name());
      caches.add(name);
    } else {
      out.define(name, ready);
    }
  }

  /** Returns the latest real frame, which is zeros until there is one. */
  private Wire lastFrame(Sequence x, Clock clock) {
    DelayLine line =
        new DelayLine(out, "state_last_" + out.next("last"), HiddenState.held(0), x, 1);
    Wire joined =
        line.push(
            line.past,
            tally.real(out.slice(x.wire(), x.axis(), -1, Long.MAX_VALUE), x.axis(), clock),
            0);
    return out.slice(joined, x.axis(), -1, Long.MAX_VALUE);
  }

  private static Node withAttributes(Node node, Map<String, Attribute> attributes) {
    return new Node(
        node.name(),
        node.domain(),
        node.opType(),
        node.overload(),
        node.inputs(),
        node.outputs(),
        attributes,
        node.extras());
  }
}
