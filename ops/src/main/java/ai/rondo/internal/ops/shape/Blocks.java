package ai.rondo.internal.ops.shape;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;

/** DepthToSpace and SpaceToDepth, which trade the channels of [N, C, H, W] for square blocks. */
public final class Blocks {
  private Blocks() {}

  public static Operator depthToSpace(NodeDefinition node) {
    int block = node.attributes().getSize("blocksize", 1);
    boolean depthFirst =
        node.version() < 11 || node.attributes().getChoice("mode", "DCR", "CRD").equals("DCR");
    return call -> {
      call.useBackEndToMove();
      Buffer x = call.input(0);
      long area = (long) block * block;
      x.check(
          "input",
          x.rank() == 4 && x.dim(1) % area == 0,
          "[N,C,H,W] with C a multiple of %s",
          area);
      int channels = x.dim(1) / block / block;
      int[] s = Shapes.strides(x.shape());
      int column = depthFirst ? channels * s[1] : s[1];
      int channel = depthFirst ? s[1] : block * block * s[1];
      int[] box = {x.dim(0), channels, x.dim(2), block, x.dim(3), block};
      int[] strides = {s[0], channel, s[2], block * column, s[3], column};
      int[] shape = {
        x.dim(0),
        channels,
        Shapes.dimension((long) x.dim(2) * block),
        Shapes.dimension((long) x.dim(3) * block)
      };
      return StridedCopy.packing(box, strides).toOutput(call, 0, shape, 0);
    };
  }

  public static Operator spaceToDepth(NodeDefinition node) {
    int block = node.attributes().getSize("blocksize", 1);
    return call -> {
      call.useBackEndToMove();
      Buffer x = call.input(0);
      boolean fits = x.rank() == 4 && x.dim(2) % block == 0 && x.dim(3) % block == 0;
      x.check("input", fits, "[N,C,H,W] with H and W multiples of %s", block);
      int[] s = Shapes.strides(x.shape());
      int[] box = {x.dim(0), block, block, x.dim(1), x.dim(2) / block, x.dim(3) / block};
      int[] strides = {s[0], s[2], s[3], s[1], block * s[2], block * s[3]};
      int[] shape = {box[0], Shapes.size(box, 1, 4), box[4], box[5]};
      return StridedCopy.packing(box, strides).toOutput(call, 0, shape, 0);
    };
  }
}
