package ai.rondo.internal.axes;

import ai.rondo.graph.Node;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value of a graph: its sizes, its elements if it is a few numbers, and how it is made. */
public final class Term {
  final String name;

  /** The node that makes the value; null for an input or a constant. */
  final @Nullable Node node;

  /** What the node reads, with null for an omitted input. */
  final List<@Nullable Term> operands;

  final List<Link> links = new ArrayList<>();
  final List<Term> readers = new ArrayList<>();

  /** The operands that only give sizes, so that their whole effect shows in the shape and links. */
  final Set<Integer> sizeOperands = new HashSet<>();

  /** The axes along which the node merely repeats something. */
  final Set<Integer> repeatedAxes = new HashSet<>();

  /** The sizes; null while not even the rank is known. */
  @Nullable List<Size> shape;

  /** The elements, if there are few and they follow from sizes and constants. */
  @Nullable List<Size> elements;

  @Nullable Tensor constant;

  /** Whether the links are complete. If not, nothing is known of what the node does. */
  boolean decided = true;

  /**
   * Whether the elements are those of operand 0 in the same order, which takes the place of links.
   */
  boolean regrouped;

  /** Why the node could not be decided, if more is known than that its rule did not apply. */
  @Nullable String obstacle;

  /** For a Gather that cuts frames: how it does so. */
  @Nullable Framing framing;

  boolean isData;
  boolean isOutput;
  boolean nested;

  Term(String name, @Nullable Node node, List<@Nullable Term> operands) {
    this.name = name;
    this.node = node;
    this.operands = operands;
  }

  public String name() {
    return name;
  }

  /** Returns whether a node makes the value, so that it is neither an input nor a constant. */
  public boolean isComputed() {
    return node != null;
  }

  /** Returns whether the value is an output, or some node reads it. */
  public boolean isUsed() {
    return isOutput || !readers.isEmpty();
  }

  /** Returns whether the value is made in a subgraph. */
  public boolean isNested() {
    return nested;
  }

  /** Returns the node that makes the value, which must not be an input or a constant. */
  public Node node() {
    return Objects.requireNonNull(node);
  }

  /** Returns an operand that is not omitted. */
  public Term operand(int position) {
    return Objects.requireNonNull(operands.get(position));
  }

  /** Returns the operands that are not omitted. */
  public List<Term> operands() {
    return operands.stream().flatMap(Stream::ofNullable).toList();
  }

  /** Returns the sizes, or null if not even the rank is known. */
  public @Nullable List<Size> shape() {
    return shape;
  }

  /** Returns the size of an axis that the value is known to have. */
  public Size size(int axis) {
    return Objects.requireNonNull(shape).get(axis);
  }

  /** Returns the elements, if there are few and they follow from sizes and constants. */
  public @Nullable List<Size> elements() {
    return elements;
  }

  /** Returns the value, if it is the same on every run. */
  public @Nullable Tensor constant() {
    return constant;
  }

  /** Returns how the node cuts frames, if it is a Gather that does. */
  public @Nullable Framing framing() {
    return framing;
  }

  /** Returns the operands by position, with null for an omitted one. */
  public List<@Nullable Term> operandsByPosition() {
    return operands;
  }

  /** Returns whether the value has the elements of its first operand, in the same order. */
  public boolean isRegrouped() {
    return regrouped;
  }

  /** Returns what the node does to an axis of an operand. */
  public Link link(int operand, int axis) {
    return links.stream()
        .filter(given -> given.operand() == operand && given.from() == axis)
        .findFirst()
        .orElse(new Link(operand, axis, Link.DROPPED, Link.Plain.MIXED));
  }

  /** Returns the one axis that has this open size, or else −1. */
  public int soleAxis(Size size) {
    return shape != null && !size.isConstant() && Collections.frequency(shape, size) == 1
        ? shape.indexOf(size)
        : -1;
  }

  /** Returns why nothing is known of the node, if there is a particular reason. */
  public Optional<String> obstacle() {
    return Optional.ofNullable(obstacle);
  }

  public List<Link> links() {
    return links;
  }

  /**
   * Returns whether the value depends on the elements of an input, not just on shapes and weights.
   */
  public boolean isData() {
    return isData;
  }
}
