/* Three ranks write bands of rows that share chunks, and each then reads another rank's band. */
#include <assert.h>
#include <hdf5.h>
#include <mpi.h>

enum { RANKS = 3, ROWS = 100, COLUMNS = 200 };

static float band[ROWS * COLUMNS];

static float value(int rank, int i) { return (float)(rank * ROWS * COLUMNS + i) / 4; }

static hid_t select_band(hid_t dataset, int rank) {
    hid_t space = H5Dget_space(dataset);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){rank * ROWS, 0}, NULL, (hsize_t[]){ROWS, COLUMNS}, NULL);
    return space;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE), memory = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    H5Pset_chunk(creation, 2, (hsize_t[]){64, 64});
    assert(H5Pset_filter(creation, 40721, H5Z_FLAG_MANDATORY, 0, NULL) >= 0);

    for (int i = 0; i < ROWS * COLUMNS; i++) {
        band[i] = value(rank, i);
    }
    hid_t file = H5Fcreate("collective.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t whole = H5Screate_simple(2, (hsize_t[]){RANKS * ROWS, COLUMNS}, NULL);
    hid_t dataset = H5Dcreate2(file, "v", H5T_NATIVE_FLOAT, whole, H5P_DEFAULT, creation, H5P_DEFAULT);
    assert(H5Dwrite(dataset, H5T_NATIVE_FLOAT, memory, select_band(dataset, rank), transfer, band) >= 0);
    assert(H5Dclose(dataset) >= 0 && H5Fclose(file) >= 0);

    int other = (rank + 1) % RANKS;
    file = H5Fopen("collective.h5", H5F_ACC_RDONLY, access);
    dataset = H5Dopen2(file, "v", H5P_DEFAULT);
    assert(H5Dread(dataset, H5T_NATIVE_FLOAT, memory, select_band(dataset, other), transfer, band) >= 0);
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        assert(band[i] == value(other, i));
    }
    assert(H5Dclose(dataset) >= 0 && H5Fclose(file) >= 0);
    return MPI_Finalize();
}
