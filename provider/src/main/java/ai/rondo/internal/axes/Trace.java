package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.SAME;
import static ai.rondo.internal.axes.Role.Plain.CONSTANT;
import static ai.rondo.internal.axes.Role.Plain.LENGTH;
import static ai.rondo.internal.axes.Role.Plain.ROW_LENGTHS;
import static ai.rondo.internal.axes.Role.Plain.SUMMARY;
import static ai.rondo.internal.axes.Role.Plain.UNKNOWN;

import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Follows one axis from the inputs to the outputs, and decides whether the model can be run on
 * pieces of it. Each node is found sound, or found to mix positions, or left in doubt.
 *
 * <p>A sound node may still need something from the piece before: see {@link #carries}.
 */
public final class Trace {
  static final String MIXES = "it mixes time steps, so its result depends on where a chunk ends";
  static final String COUNTS =
      "it mixes time steps with their positions or their number, and each chunk has its own";

  /** A node that cannot be run on pieces, and why, in the words for time. */
  public static final class Mixing extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Node node;

    Mixing(Term term, String reason) {
      super(reason, null, false, false);
      node = term.node();
    }

    public Node node() {
      return node;
    }
  }

  /**
   * A place where a piece needs something from the one before: a recurrent state, the frames that
   * take the place of padding, or a last frame.
   *
   * @param term the node's result
   * @param link what the node does to the axis
   * @param frames the role of the linked operand
   */
  public record Carry(Term term, Link link, Frames frames) {}

  private final Size length;
  private final Spread guesses;
  private final Map<Term, Role> roles = new HashMap<>();
  private final Passage passage;
  private @Nullable Term doubt;

  /**
   * Traces an axis.
   *
   * @param length the axis's length, a symbol or a constant
   * @param inputs the role of each input that is not constant
   * @param guesses where to take the axis up again behind a node in doubt
   * @throws Mixing for the first node that is sure to mix positions
   */
  public Trace(Axes axes, Size length, Map<String, Role> inputs, Spread guesses) {
    this.length = length;
    this.guesses = guesses;
    passage = new Passage(this, length.isConstant());
    for (Term term : axes.terms()) {
      roles.put(term, term.node == null ? inputs.getOrDefault(term.name, CONSTANT) : judge(term));
    }
  }

  public Role role(Term term) {
    return roles.getOrDefault(term, CONSTANT);
  }

  /** Returns what pieces must hand on, in the order of the nodes. */
  public List<Carry> carries() {
    return passage.carries;
  }

  /** Returns the result of the first node that is neither sound nor mixing for sure, or null. */
  public @Nullable Term doubt() {
    return doubt;
  }

  /**
   * Returns whether each piece gives exactly its own frames, at once. A piece can then be run like
   * a whole sequence, with frames of the piece before in place of the padding in front. Strides and
   * look-ahead need a schedule instead, which is for the caller to work out.
   */
  public boolean isSteady() {
    return passage.unsteady == null;
  }

  /** Returns the first value that keeps the trace from being steady. */
  public Term firstUnsteady() {
    return Objects.requireNonNull(passage.unsteady);
  }

  /** Returns whether a size changes with the length of the axis, and with nothing else. */
  boolean followsFromLength(Size size) {
    return size.dependsOn(length) && size.followsFrom(length);
  }

  /** Throws {@link Mixing} unless the pieces of an output make up the whole. */
  public void checkOutput(Term output) {
    if (role(output) == LENGTH) {
      throw new Mixing(output, COUNTS);
    }
    if (role(output) instanceof Frames frames && !frames.isAligned()) {
      passage.delays(output);
    }
  }

  private Role judge(Term term) {
    Role role;
    try {
      role = derive(term);
    } catch (Mixing e) {
      if (!onlyLendsItsShape(term)) {
        throw e;
      }
      role = UNKNOWN;
    }
    Place guess = guesses.placeIn(term);
    // Rows that a Reshape strings into one sequence are harmless only if there is just one.
    boolean strung =
        term.regrouped
            && guess != null
            && guess.outer().is(1)
            && role instanceof Frames frames
            && !frames.place().outer().isConstant();
    boolean lost = role == UNKNOWN || (role == CONSTANT && guess != null) || strung;
    if (lost && doubt == null && !(onlyLendsItsShape(term) && hasKnownSizes(term))) {
      doubt = term;
    }
    return lost && guess != null ? Frames.at(guess) : role;
  }

  /**
   * Returns whether a value's elements are never used. Exporters make an initial state as {@code
   * zeros_like(x[:, 0])}, where it is harmless to pick the first frame.
   */
  private static boolean onlyLendsItsShape(Term term) {
    return !term.isOutput
        && !term.readers.isEmpty()
        && term.readers.stream().allMatch(reader -> Nodes.readsShapeOnly(reader.node()));
  }

  /** Returns whether each size of a value is a constant or one of an operand's sizes. */
  private static boolean hasKnownSizes(Term term) {
    return term.shape != null
        && term.shape.stream()
            .allMatch(
                size ->
                    size.isConstant()
                        || term.operands().stream().anyMatch(in -> in.soleAxis(size) >= 0));
  }

  private Role derive(Term term) {
    if (term.elements != null) {
      return term.elements.stream().anyMatch(size -> size.dependsOn(length)) ? LENGTH : CONSTANT;
    }
    Set<Role> others = new HashSet<>();
    Map<Integer, Frames> framed = new TreeMap<>();
    for (int i = 0; i < term.operands.size(); i++) {
      Role role = operandRole(term, i);
      if (role instanceof Frames frames) {
        framed.put(i, frames);
      } else if (role != CONSTANT) {
        others.add(role);
      }
    }
    if (others.equals(Set.of(ROW_LENGTHS)) && framed.isEmpty() && RowLengths.passesOn(term)) {
      return ROW_LENGTHS;
    }
    if (others.contains(UNKNOWN) || others.contains(ROW_LENGTHS)) {
      return UNKNOWN;
    }
    if (!term.decided) {
      return !framed.isEmpty() || others.contains(LENGTH)
          ? UNKNOWN
          : others.isEmpty() ? CONSTANT : SUMMARY;
    }
    if (numbersPositions(term)) {
      Frames frames = Frames.at(Place.of(0));
      passage.carries.add(new Carry(term, new Link(1, 0, 0, Link.Plain.POSITIONS), frames));
      if (!term.size(0).equals(length)) {
        passage.delays(term);
      }
      return frames;
    }
    if (others.contains(LENGTH)) {
      // Repeated values and positions make up the indices of an assignment to a slice.
      if (!framed.values().stream().allMatch(Frames::repeated) || others.contains(SUMMARY)) {
        throw new Mixing(term, COUNTS);
      }
      return LENGTH;
    }
    if (!framed.isEmpty() && others.contains(SUMMARY)) {
      throw new Mixing(term, "it mixes each step with a value that depends on the whole sequence");
    }
    return withNewAxes(
        term, !framed.isEmpty() ? merge(term, framed) : others.isEmpty() ? CONSTANT : SUMMARY);
  }

  /** Returns whether a value is a Range from a constant up to a limit that the length gives. */
  private boolean numbersPositions(Term term) {
    return Description.of(term.node()).rule() == AxisRule.RANGE
        && term.operand(0).constant != null
        && followsFromLength(term.size(0));
  }

  /** Returns the role that an operand has for the elements of the result. */
  private Role operandRole(Term term, int position) {
    Term operand = term.operands.get(position);
    Role role = operand == null ? CONSTANT : role(operand);
    if (operand != null && term.decided && term.sizeOperands.contains(position)) {
      return operand.elements != null || role == CONSTANT ? CONSTANT : UNKNOWN;
    }
    if (role == LENGTH && position == 0 && Description.of(term.node()).rule() == AxisRule.IF) {
      return UNKNOWN;
    }
    // A recurrent node that steps along the axis has its sequence_lens checked in Passage.step, so
    // they count as constant here. So does an initial state that the analysis could not follow,
    // such as zeros shaped after a value of unknown rank: the node's state must still be carried.
    boolean steps =
        position > 0
            && term.decided
            && (Recurrence.isRecurrent(term.node())
                || (Recurrence.takesPast(term.node())
                    && position == Recurrence.initialInput(term.node(), 0)))
            && role(term.operand(0)) instanceof Frames frames
            && frames.place().axis() == Recurrence.timeAxis(term.node());
    return steps && (role == UNKNOWN || position == Recurrence.lengthsInput(term.node()))
        ? CONSTANT
        : role;
  }

  /** Accounts for the result's other axes whose sizes follow from the length. */
  private Role withNewAxes(Term term, Role known) {
    Role role = known;
    for (int axis = 0; role != UNKNOWN && term.shape != null && axis < term.shape.size(); axis++) {
      boolean traced = known instanceof Frames frames && frames.place().axis() == axis;
      if (!traced && term.size(axis).dependsOn(length)) {
        boolean repeated = term.repeatedAxes.contains(axis);
        if (repeated && role != CONSTANT) {
          throw new Mixing(
              term,
              role == SUMMARY
                  ? "it gives each step a value that depends on the whole sequence"
                  : MIXES);
        }
        Size lead = term.size(axis).minus(length);
        if (repeated && lead.isConstant() && lead.offset() >= 0) {
          role = new Frames(Place.of(axis), lead.offset(), 0, true);
        } else if (repeated && followsFromLength(term.size(axis)) && repeatsOne(term, axis)) {
          passage.delays(term);
          role = new Frames(Place.of(axis), 0, 0, true);
        } else {
          role = UNKNOWN;
        }
      }
    }
    return role;
  }

  /** Returns whether all positions along a repeated axis are alike, which a Tile's need not be. */
  private static boolean repeatsOne(Term term, int axis) {
    return Description.of(term.node()).rule() != AxisRule.TILE || term.operand(0).size(axis).is(1);
  }

  private Role merge(Term term, Map<Integer, Frames> framed) {
    Role merged = UNKNOWN;
    for (Map.Entry<Integer, Frames> operand : framed.entrySet()) {
      Role role = passage.follow(term, operand.getKey(), operand.getValue());
      if (role == UNKNOWN) {
        return UNKNOWN;
      }
      merged = merged == UNKNOWN ? role : merge(term, merged, role);
    }
    return merged instanceof Frames frames && meetsPositions(term, frames) ? UNKNOWN : merged;
  }

  private Role merge(Term term, Role first, Role second) {
    if (first == SUMMARY && second == SUMMARY) {
      // These are the final states of a Scan over several sequences.
      return SUMMARY;
    }
    if (!(first instanceof Frames a && second instanceof Frames b)
        || a.place().axis() != b.place().axis()
        || (isSteady() && a.lead() + a.trail() != b.lead() + b.trail())) {
      throw new Mixing(term, MIXES);
    }
    Place place = a.place();
    if (!place.equals(b.place())) {
      if (length.isConstant() || !place.byFrames().equals(b.place().byFrames())) {
        return UNKNOWN;
      }
      passage.delays(term);
      place = place.byFrames();
    }
    return new Frames(
        place,
        Math.min(a.lead(), b.lead()),
        Math.max(a.trail(), b.trail()),
        a.repeated() && b.repeated());
  }

  /**
   * Returns whether an operand without frames runs along the axis, as a table of positions does.
   */
  private boolean meetsPositions(Term term, Frames frames) {
    for (Link link : term.links) {
      Term operand = term.operand(link.operand());
      boolean oneFrame = length.is(1) && term.size(frames.place().axis()).is(1);
      boolean along = role(operand) instanceof Frames own && own.place().axis() == link.from();
      if (link.to() == frames.place().axis() && link.effect() == SAME && !along && !oneFrame) {
        if (operand.constant != null) {
          throw new Mixing(term, COUNTS);
        }
        return true;
      }
    }
    return false;
  }
}
