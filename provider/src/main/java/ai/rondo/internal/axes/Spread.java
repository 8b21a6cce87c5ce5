package ai.rondo.internal.axes;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds where one axis lies in other values, by following links both ways through all that depends
 * on the inputs. It answers "which axis of this input is the time of that recurrent node?", and
 * does not say whether positions along the axis stay apart, as {@link Trace} does.
 */
public final class Spread {
  private final Map<Term, Place> places = new LinkedHashMap<>();
  private final Deque<Term> pending = new ArrayDeque<>();

  /** Whether only those links count that keep an axis as it is. */
  private boolean unchanged;

  /** Returns the sizes that an axis must equal for the model to run, the nearest first. */
  public static List<Size> sizesTiedTo(Term start, int axis) {
    Spread spread = new Spread();
    spread.unchanged = true;
    spread.from(start, axis);
    List<Size> sizes = new ArrayList<>();
    spread.places.forEach(
        (term, place) -> {
          if (place.isWhole() && term.shape != null) {
            sizes.add(term.size(place.axis()));
          }
        });
    return sizes.stream().distinct().toList();
  }

  /** Spreads from an axis of a value, unless the value has been reached already. */
  public void from(Term start, int axis) {
    reach(start, Place.of(axis));
    while (!pending.isEmpty()) {
      Term term = pending.remove();
      Place place = Objects.requireNonNull(places.get(term));
      backward(term, place);
      term.readers.forEach(reader -> forward(term, place, reader));
    }
  }

  /** Returns where the axis lies in a value, or null if it did not reach it. */
  public @Nullable Place placeIn(Term term) {
    return places.get(term);
  }

  private void backward(Term term, Place place) {
    if (term.regrouped) {
      reach(term.operand(0), regrouped(place, term, term.operand(0)));
    }
    for (Link link : term.links) {
      if (link.to() == place.axis() && follows(link, Link.Plain.UNDECIDED)) {
        reach(term.operand(link.operand()), place.at(link.from()));
      }
    }
  }

  private void forward(Term term, Place place, Term reader) {
    if (reader.regrouped && reader.operand(0).equals(term)) {
      reach(reader, regrouped(place, term, reader));
    }
    for (Link link : reader.links) {
      if (reader.operand(link.operand()).equals(term)
          && link.from() == place.axis()
          && link.to() != Link.DROPPED
          && follows(link, Link.Plain.LAST)) {
        reach(reader, place.at(link.to()));
      }
    }
  }

  private boolean follows(Link link, Link.Effect unless) {
    return unchanged ? link.effect() == Link.Plain.SAME : link.effect() != unless;
  }

  /**
   * Where the sizes prove nothing, the best guess is the one axis of the same open size, or else
   * the one whose size changes with it, as T / 2 does with T.
   */
  private static @Nullable Place regrouped(Place place, Term source, Term target) {
    Place proven = place.regrouped(source, target);
    Size size = source.size(place.axis());
    int same = target.soleAxis(size);
    if (proven != null || same >= 0) {
      return proven != null ? proven : place.at(same);
    }
    List<Size> shape = Objects.requireNonNullElse(target.shape, List.of());
    List<Size> related = shape.stream().filter(size::sharesSourceWith).toList();
    return related.size() == 1 && place.positionsPerFrame().is(1)
        ? Place.of(shape.indexOf(related.get(0)))
        : null;
  }

  private void reach(Term term, @Nullable Place place) {
    if (place != null && (term.isData || unchanged) && places.putIfAbsent(term, place) == null) {
      pending.add(term);
    }
  }
}
