grid: {radius: [10, 20, 30]}
