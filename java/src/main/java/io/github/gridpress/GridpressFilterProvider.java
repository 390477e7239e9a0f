package io.github.gridpress;

import java.util.Map;
import ucar.nc2.filter.Filter;
import ucar.nc2.filter.FilterProvider;

/** Offers the filter to netCDF-Java, which finds this class through the jar's list of services. */
public final class GridpressFilterProvider implements FilterProvider {
  @Override
  public String getName() {
    return GridpressFilter.NAME;
  }

  @Override
  public int getId() {
    return GridpressFilter.ID;
  }

  /** netCDF-Java reads a filter's id as a signed short, which makes this one negative. */
  @Override
  public boolean canProvide(int id) {
    return id == GridpressFilter.ID || id == (short) GridpressFilter.ID;
  }

  /** A stored chunk describes itself, so the properties are not needed. */
  @Override
  public Filter create(Map<String, Object> properties) {
    return new GridpressFilter();
  }
}
