package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Iteration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Works out how many trips a Loop makes, from its count and its conditions. */
final class Trips {
  private Trips() {}

  /**
   * Returns the number of trips, where that is not negative.
   *
   * @param scope the inside of the body
   * @param trip the number of a trip, from 0
   */
  static Size of(Iteration loop, Scope scope, Size trip) {
    Node node = loop.node();
    String going = loop.body().inputs().get(1).name();
    List<Size> counted =
        node.input(0).isEmpty() ? List.of() : List.of(Scope.number(scope.term(node.input(0))));
    List<Size> first = new ArrayList<>();
    List<Size> later = new ArrayList<>();
    if (!node.input(1).isEmpty()) {
      margins(scope.term(node.input(1)), scope, going, first);
    }
    margins(scope.term(loop.body().outputs().get(0).name()), scope, going, later);
    later.replaceAll(margin -> margin.plus(trip).plus(1));
    require(later.stream().noneMatch(limit -> limit.dependsOn(trip)));

    List<Size> limits = Stream.of(counted, later, first).flatMap(List::stream).toList();
    for (Size trips : limits) {
      boolean stops = counted.contains(trips) || later.contains(trips);
      boolean mayMakeNone = counted.contains(trips) || first.contains(trips);
      if (stops
          && (mayMakeNone || (trips.isConstant() && trips.offset() > 0))
          && limits.stream().allMatch(limit -> allows(limit, trips))) {
        return trips;
      }
    }
    throw new Unfit();
  }

  /** Exporters write the largest number that they can for a count that is no limit. */
  private static boolean allows(Size limit, Size trips) {
    if (limit.isConstant() != trips.isConstant()) {
      return limit.isConstant() && limit.offset() >= Integer.MAX_VALUE;
    }
    Size spare = limit.minus(trips);
    return spare.isConstant() && spare.offset() >= 0;
  }

  /** Adds the numbers that must all be above 0 for a condition to hold. */
  private static void margins(Term given, Scope scope, String going, List<Size> margins) {
    Term condition = scope.original(given);
    if (condition.name().equals(going) || List.of(Size.ONE).equals(condition.elements())) {
      return;
    }
    String operator = scope.operator(condition);
    if (operator.equals("And")) {
      condition.operands().forEach(operand -> margins(operand, scope, going, margins));
      return;
    }
    require(operator.matches("(Less|Greater)(OrEqual)?"));
    Size rise = Scope.number(condition.operand(1)).minus(Scope.number(condition.operand(0)));
    margins.add(
        rise.times(operator.startsWith("Less") ? 1 : -1).plus(operator.endsWith("Equal") ? 1 : 0));
  }
}
