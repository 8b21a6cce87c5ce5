package ai.rondo.internal.plan;

import ai.rondo.tensor.ElementType;

/**
 * A program for one set of input shapes, whose workspaces own their inputs. The caller writes into
 * those, so that inputs which it assembles are pooled and counted with the rest of the workspace.
 */
public final class ShapedProgram {
  private final Program program;
  private final ElementType[] types;
  private final int[][] shapes;

  /** Takes the type and shape of each input, which are not held against the declared ones. */
  public ShapedProgram(Program program, ElementType[] types, int[][] shapes) {
    // The pool tells workspaces apart by their program.
    this.program = new Program(program.plan, program.signature, program.limits, program.pool);
    this.types = types;
    this.shapes = shapes;
  }

  /**
   * Lends a workspace. The caller fills each {@link Workspace#input}, runs it, reads its outputs,
   * and hands it to {@link #release}.
   */
  public Workspace acquire() {
    Workspace idle = program.pool.take(program, null);
    return idle != null ? idle : newWorkspace();
  }

  private Workspace newWorkspace() {
    Workspace workspace = new Workspace(program.plan, program.limits);
    for (int i = 0; i < types.length; i++) {
      workspace.own(i, types[i], shapes[i]);
    }
    return workspace;
  }

  /** Takes a workspace back. One whose run failed is dropped. */
  public void release(Workspace workspace) {
    program.release(workspace);
  }

  /** Drops the idle workspaces. */
  public void dropWorkspaces() {
    program.dropWorkspaces();
  }
}
