package ai.rondo.internal.plan;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Limits;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.kernel.Backends;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.tensor.Tensor;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkspacePoolTest {
  private final WorkspacePool pool = new WorkspacePool();
  private int recordings;

  /** Returns a program whose one operator says that it keeps a table of so many bytes. */
  private Program keeping(long bytes) {
    Operator operator =
        call -> {
          recordings++;
          call.context().charge(bytes);
          call.view(0, call.input(0), call.input(0).shape());
          return Step.NONE;
        };
    int[] x = {0};
    int[] y = {1};
    Node node = Node.of("Table", List.of("x"), List.of("y"));
    Instruction apply =
        new Instruction.Apply(node, null, operator, WeightFormat.FLOAT32, x, y, Map.of());
    List<ValueInfo> inputs = List.of(ValueInfo.undeclared("x"));
    return new Program(
        new Plan(List.of(apply), Collections.nCopies(2, null), x, y, Backends.create(false, 1)),
        new Signature(inputs, inputs, List.of(ValueInfo.undeclared("y"))),
        Limits.defaults(),
        pool);
  }

  /** Returns whether a run found no idle workspace. */
  private boolean records(Program program, int length) {
    int before = recordings;
    program.run(Map.of("x", Tensor.zeros(FLOAT, length)), RunControl.NO_TIMEOUT, Tensor.class);
    return recordings > before;
  }

  @Test
  void programsShareOneBoundOnBytesThatCountsWhatOperatorsKeep() {
    Program first = keeping(WorkspacePool.MAX_BYTES * 2 / 3);
    Program second = keeping(WorkspacePool.MAX_BYTES * 2 / 3);
    assertThat(List.of(records(first, 1), records(first, 1), records(second, 1), records(first, 1)))
        .containsExactly(true, false, true, true);
  }

  @Test
  void oneProgramsManyShapesDoNotEvictAnothers() {
    Program steady = keeping(0);
    Program varied = keeping(0);
    records(steady, 1);
    for (int length = 0; length <= WorkspacePool.MAX_PER_PROGRAM; length++) {
      records(varied, length);
    }
    assertThat(List.of(records(steady, 1), records(varied, 1), records(varied, 0)))
        .containsExactly(false, false, true);
    steady.dropWorkspaces();
    assertThat(records(steady, 1)).isTrue();
  }
}
