package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.SAME;
import static ai.rondo.internal.axes.Link.Plain.STEPS;

import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import java.util.List;

/**
 * The axis rules of LinearAttention and CausalConvWithState. Each gives a sequence and then a
 * state, and has the batch as the first axis of both.
 */
final class StatefulRules {
  private StatefulRules() {}

  /** The sequences are [N,T,heads·size], and the state is [N,heads,key size,value size]. */
  static void attention(Site s) {
    step(s, List.of(0, 1, 2, 4, 5), 4);
    long heads = Nodes.integer(s.node, "kv_num_heads", 1);
    long queryHeads = Nodes.integer(s.node, "q_num_heads", 1);
    Size values = s.has(3) && s.shape(3).get(3).isConstant() ? s.shape(3).get(3) : per(s, 2, heads);
    if (s.output == 0) {
      s.add(s.shape(0).get(1));
      s.add(values.times(Math.max(heads, queryHeads)));
    } else {
      s.add(Size.of(heads));
      s.add(
          s.has(3) ? Site.wider(per(s, 0, queryHeads), s.shape(3).get(2)) : per(s, 0, queryHeads));
      s.add(values);
    }
  }

  private static Size per(Site s, int input, long heads) {
    Size size = s.shape(input).get(2).over(Size.of(heads));
    return size == null ? Size.unknown() : size;
  }

  /** The sequence is [N,C,T], the weights are [C,1,K], and the state is [N,C,K−1]. */
  static void causalConv(Site s) {
    step(s, List.of(0), 3);
    List<Size> weights = s.shape(1, 3);
    s.add(Site.wider(s.shape(0).get(1), weights.get(0)));
    s.add(s.output == 0 ? s.shape(0).get(2) : weights.get(2).plus(-1));
  }

  /** Adds the batch axis, and links the time axis of each of these inputs. */
  private static void step(Site s, List<Integer> sequences, int stateRank) {
    int time = Recurrence.timeAxis(s.node);
    for (int input : sequences) {
      if (s.has(input)) {
        s.shape(input, 3);
        s.link(input, 0, 0, SAME);
        s.link(input, time, s.output == 0 ? time : Link.DROPPED, STEPS);
      }
    }
    int past = Recurrence.initialInput(s.node, 0);
    if (s.has(past)) {
      s.shape(past, stateRank);
      s.link(past, 0, 0, SAME);
    }
    s.add(s.shape(0).get(0));
  }
}
