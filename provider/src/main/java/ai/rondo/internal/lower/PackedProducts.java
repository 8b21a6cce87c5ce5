package ai.rondo.internal.lower;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;

/**
 * onnxruntime's products whose weights [N, K] have a few bits each, packed into bytes, and a scale
 * for each block. The nodes that unpack them read only constants, and so are folded at load.
 */
final class PackedProducts {
  /** What the codes of MatMulBnb4 stand for, by its {@code quant_type}: FP4 and NF4. */
  private static final float[][] CODES = {
    {
      0, 1f / 192, 2f / 3, 1, 1f / 3, 1f / 2, 1f / 6, 1f / 4, -0f, -1f / 192, -2f / 3, -1, -1f / 3,
      -1f / 2, -1f / 6, -1f / 4
    },
    {
      -1,
      -0.6961928f,
      -0.52507305f,
      -0.3949175f,
      -0.28444138f,
      -0.18477343f,
      -0.091050036f,
      0,
      0.0795803f,
      0.1609302f,
      0.2461123f,
      0.33791524f,
      0.44070983f,
      0.562617f,
      0.72295684f,
      1
    }
  };

  private PackedProducts() {}

  /** MatMulNBits: each row has blocks of its own, and a weight is (level − zero) · scale. */
  static List<Wire> linear(Site site) {
    int bits = (int) site.choice("bits", 2, 4, 8);
    int rows = site.attributes().getSize("N", 1);
    int depth = site.attributes().getSize("K", 1);
    Wire levels = site.slice(fields(site, site.x(1), bits, true).reshape(rows, -1), 1, 0, depth);
    Wire weights = site.castLike(levels, site.x(2)).transpose(1, 0);
    Wire blocks = site.has(4) ? site.slice(site.x(4), 0, 0, depth) : blocks(site, weights);
    Wire zeros = site.scalarLike(1 << (bits - 1), 2);
    if (site.has(3)) {
      ElementType type = site.elementType(3);
      if (type == null) {
        throw new UnsupportedModelException(
            "the type of zero_points cannot be told, expected an initializer or a declared input");
      }
      Wire given = type == ElementType.UINT8 ? fields(site, site.x(3), bits, true) : site.x(3);
      zeros =
          site.castLike(given, site.x(2)).reshape(rows, -1).transpose(1, 0).apply("Gather", blocks);
    }
    Wire scales = site.x(2).reshape(rows, -1).transpose(1, 0).apply("Gather", blocks);
    return List.of(site.plusOptional(site.x(0).matMul(weights.sub(zeros).mul(scales)), 5));
  }

  /** MatMulBnb4: the blocks run on across rows, and a weight is its code's value times a scale. */
  static List<Wire> coded(Site site) {
    site.choice("transB", 1);
    Tensor table = Tensor.of(CODES[(int) site.choice("quant_type", 0, 1)], 16);
    int rows = site.attributes().getSize("N", 1);
    int depth = site.attributes().getSize("K", 1);
    Wire codes =
        site.slice(fields(site, site.x(1), 4, false).reshape(-1), 0, 0, (long) rows * depth);
    Wire values =
        site.graph().constant("codes", table).apply("Gather", site.cast(codes, ElementType.INT64));
    Wire weights =
        site.castLike(values, site.x(2)).mul(site.x(2).apply("Gather", blocks(site, values)));
    return List.of(site.x(0).matMul(weights.reshape(rows, depth).transpose(1, 0)));
  }

  /** Returns the block of each position along a value's first axis. */
  private static Wire blocks(Site site, Wire value) {
    int size = site.attributes().getSize("block_size", 1);
    return site.indices(value).div(site.scalar(size, ElementType.INT64));
  }

  /** Cuts bytes into fields of so many bits, and returns those as floats, a row for each byte. */
  private static Wire fields(Site site, Wire bytes, int bits, boolean lowestFirst) {
    float[] units = new float[Byte.SIZE / bits];
    for (int i = 0; i < units.length; i++) {
      units[lowestFirst ? i : units.length - 1 - i] = 1 << (i * bits);
    }
    Wire divisors = site.graph().constant("units", Tensor.of(units, units.length));
    Wire shifted = site.cast(bytes, ElementType.FLOAT).reshape(-1, 1).div(divisors).apply("Floor");
    Wire range = site.scalar(1 << bits, ElementType.FLOAT);
    return shifted.sub(shifted.div(range).apply("Floor").mul(range));
  }
}
